"""Deleting documents and projects, restoring them, and in the end removing them for good."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from itertools import count

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Document, Job, Project, Role
from annotator.services import indexing, jobs, projects, transfers, turns, word_index
from annotator.services.dossiers import Dossier

KEPT_FOR = timedelta(days=30)


def delete_document(dossier: Dossier, author: User) -> bool:
    dossier.later(_remove, dossier.document.pk)
    dossier.note(author, "deleted it")
    return True


def deleted_documents(project: Project) -> QuerySet[Document]:
    removed = Document.with_removed.filter(project=project, removed_at__isnull=False)
    return removed.filter(corrected_to=None).order_by("-removed_at", "-pk")


def restore_document(dossier: Dossier, author: User) -> bool:
    """If the same file came again meanwhile, both are kept."""
    document = dossier.document
    if not document.removed_at or document.corrected_to_id:
        return False
    alike = document.project.documents.filter(text_hash=document.text_hash)
    names = _restored_names(document.name, 500)
    document.name = next(name for name in names if not alike.filter(name=name).exists())
    document.removed_at = None
    # At once, so that the next one finds the name taken.
    document.save(update_fields=["name", "removed_at"])
    dossier.later(indexing.mark_stale, document.pk)
    dossier.note(author, "restored it")
    return True


@transaction.atomic
def delete_project(project: Project) -> None:
    project.removed_at = timezone.now()
    project.save(update_fields=["removed_at"])
    for job in project.jobs.filter(state__in=Job.OPEN_STATES):
        jobs.cancel(job)


def deleted_projects(user: User) -> QuerySet[Project]:
    """Those that the user may restore."""
    removed = Project.with_removed.filter(removed_at__isnull=False).order_by("-removed_at")
    if user.is_superuser:
        return removed
    return removed.filter(memberships__user=user, memberships__role=Role.ADMIN)


def restore_project(project: Project) -> None:
    project.name = next(n for n in _restored_names(project.name, 100) if not projects.find(n))
    project.removed_at = None
    project.save(update_fields=["name", "removed_at"])


def purge() -> None:
    limit = timezone.now() - KEPT_FOR
    _purge_documents(Document.with_removed.filter(removed_at__lt=limit, corrected_to=None))
    for project in Project.with_removed.filter(removed_at__lt=limit):
        _purge_documents(Document.with_removed.filter(project=project, corrected_to=None))
        names = {name for job in project.jobs.iterator() for name in transfers.files_of(job)}
        for folder in project.versions.values_list("folder", flat=True):
            with suppress(FileNotFoundError):
                names.update(f"{folder}/{name}" for name in default_storage.listdir(folder)[1])
        for name in names:
            default_storage.delete(name)
        project.delete()


def _remove(project: Project, ids: list[int]) -> None:
    Document.objects.filter(pk__in=ids).update(removed_at=timezone.now())
    indexing.mark_stale(project, ids)


def _purge_documents(documents: QuerySet[Document]) -> None:
    """Each goes with the earlier versions of its text."""
    for part in turns.in_parts(list(documents.values_list("pk", flat=True)), 100):
        with transaction.atomic():
            ids = earlier = list(documents.filter(pk__in=part).values_list("pk", flat=True))
            while earlier := [d.pk for d in _corrected_to(earlier)]:
                ids = ids + earlier
            gone = Document.with_removed.select_for_update().filter(pk__in=ids)
            word_index.remove([document for document in gone if document.indexed])
            indexing.forget(ids)
            gone.delete()


def _corrected_to(ids: list[int]) -> QuerySet[Document]:
    return Document.with_removed.filter(corrected_to__in=ids).only("pk")


def _restored_names(name: str, longest: int) -> Iterable[str]:
    yield name
    for number in count(1):
        ending = f" (restored {number})".replace(" 1)", ")")
        yield name[: longest - len(ending)] + ending
