"""A project's gold data, as plain documents for training."""

from collections.abc import Iterator

from django.db.models import Count, QuerySet, Sum

from annotator.models import AnnotationSet, Project
from annotator.services import exporting
from mlcore.documents import Document


def sets_in(project: Project) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.filter(document__project=project, document__removed_at=None)


def gold_sets(project: Project) -> QuerySet[AnnotationSet]:
    return sets_in(project).filter(annotator=None)


def count(project: Project) -> int:
    """A reopened document's gold still serves."""
    documents = project.documents
    return documents.filter(status="gold").count() + documents.filter(reopened=True).count()


def stamp(project: Project) -> str:
    return stamp_of(gold_sets(project))


def stamp_of(sets: QuerySet[AnnotationSet]) -> str:
    """Changes whenever any of them does, since revisions only rise. It reads no annotations."""
    found = sets.aggregate(Count("pk"), Sum("pk"), Sum("revision"))
    return " ".join(map(str, found.values()))


def gold_documents(project: Project) -> Iterator[Document]:
    ids = gold_sets(project).order_by("document_id").values_list("document_id", flat=True)
    return exporting.documents_with(project, list(ids))
