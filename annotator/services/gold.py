"""A project's gold data, as plain documents for training."""

from collections.abc import Iterator

from django.db.models import Count, QuerySet, Sum

from annotator import models
from annotator.models import AnnotationSet, Project
from annotator.models.prepared import prepared
from annotator.services import exporting
from mlcore.documents import Document


def sets_in(project: Project) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.filter(document__project=project, document__removed_at=None)


def gold_sets(project: Project) -> QuerySet[AnnotationSet]:
    return sets_in(project).filter(annotator=None)


def count(project: Project, *, up_to: int | None = None) -> int:
    """A reopened document's gold still serves. Past `up_to`, the count may stop short."""
    kinds = ({"status": "gold"}, {"reopened": True})
    if up_to is None:
        return sum(project.documents.filter(**kind).count() for kind in kinds)
    return sum(len(_first_documents(project.pk, most=up_to, **kind)) for kind in kinds)


def stamp(project: Project) -> str:
    return stamp_of(gold_sets(project))


def stamp_of(sets: QuerySet[AnnotationSet]) -> str:
    """Changes whenever any of them does, since revisions only rise. It reads no annotations."""
    found = sets.aggregate(Count("pk"), Sum("pk"), Sum("revision"))
    return " ".join(map(str, found.values()))


def gold_documents(project: Project) -> Iterator[Document]:
    ids = gold_sets(project).order_by("document_id").values_list("document_id", flat=True)
    return exporting.documents_with(project, list(ids))


@prepared
def _first_documents(
    project_id: int, *, most: int, **kind: object
) -> "QuerySet[models.Document, int]":
    found = models.Document.objects.filter(project=project_id, **kind)
    return found.values_list("pk", flat=True)[:most]
