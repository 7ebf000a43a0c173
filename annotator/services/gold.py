"""A project's gold data, as plain documents for training."""

from collections.abc import Iterator

from django.db.models import QuerySet

from annotator.models import AnnotationSet, Project
from annotator.services import exporting
from mlcore.documents import Document


def gold_sets(project: Project) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.filter(document__project=project, annotator=None)


def gold_documents(project: Project) -> Iterator[Document]:
    ids = gold_sets(project).order_by("document_id").values_list("document_id", flat=True)
    return exporting.documents_with(project, list(ids))
