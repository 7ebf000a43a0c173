"""Making the live model's suggestions for a whole project, ahead of its annotators."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Length

from annotator.models import Document, Job, ModelVersion, Project, SuggestionSet
from annotator.services import jobs
from annotator.services.access import Member
from mlcore.errors import UserError

_MOST_DOCUMENTS, _MOST_CHARACTERS = 50, 50_000


def request(member: Member) -> Job:
    """Queue the job, or give the one that is under way."""
    project = member.project
    if project.active_model_id is None:
        raise UserError("Pre-annotating needs a model. Train one first.")
    parameters = {"version": project.active_model_id}
    key = f"preannotate-{project.pk}"
    return jobs.enqueue(project, Job.Kind.PREANNOTATE, parameters, member.user, key)


def open_documents(project: Project) -> QuerySet[Document]:
    return project.documents.exclude(status=Document.Status.GOLD)


def waiting_for(version: ModelVersion) -> QuerySet[Document]:
    """The open documents that the version has not read."""
    stored = SuggestionSet.objects.filter(document=OuterRef("pk"), version=version)
    return open_documents(version.project).filter(~Exists(stored))


def batches(version: ModelVersion) -> Iterator[list[Document]]:
    """The waiting documents, a few seconds' work at a time."""
    last = 0
    while True:
        waiting = waiting_for(version).filter(pk__gt=last).order_by("pk")
        ids, room = [], _MOST_CHARACTERS
        for pk, size in waiting.values_list("pk", Length("text"))[:_MOST_DOCUMENTS]:
            ids.append(last := pk)
            if (room := room - size) <= 0:
                break
        if not ids:
            return
        yield list(Document.objects.filter(pk__in=ids))
