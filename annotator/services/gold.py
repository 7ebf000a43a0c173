"""A project's gold data, as plain documents for training."""

from collections.abc import Iterator

from django.db.models import Count, Max, QuerySet, Sum

from annotator.models import AnnotationSet, Project
from annotator.services import exporting
from mlcore.documents import Document


def gold_sets(project: Project) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.filter(document__project=project, annotator=None)


def count(project: Project) -> int:
    return project.documents.filter(status="gold").count()


def stamp(project: Project) -> str:
    """Changes whenever any gold does, since revisions only rise. It reads no annotations."""
    found = gold_sets(project).aggregate(Count("pk"), Max("pk"), Sum("revision"))
    return " ".join(map(str, found.values()))


def gold_documents(project: Project) -> Iterator[Document]:
    ids = gold_sets(project).order_by("document_id").values_list("document_id", flat=True)
    return exporting.documents_with(project, list(ids))
