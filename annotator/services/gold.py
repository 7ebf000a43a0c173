"""A project's gold data, as plain documents for export and training."""

from collections.abc import Iterator

from django.db.models import QuerySet

from annotator.models import AnnotationSet, Project
from annotator.models.documents import decode_entries
from mlcore.documents import Document
from mlcore.edits import items_of


def gold_sets(project: Project) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.filter(document__project=project, annotator=None)


def gold_documents(project: Project) -> Iterator[Document]:
    """In batches, so that no cursor stays open while the caller writes files or progress."""
    every_type = project.schema.type_names()
    sets = gold_sets(project).order_by("document_id")
    rows = sets.values_list(
        "document_id", "document__name", "document__text", "entries_json", "complete_for"
    )
    last = 0
    while batch := list(rows.filter(document__pk__gt=last)[:500]):
        for _, name, text, stored, types in batch:
            known = None if every_type.issubset(types) else frozenset(types)
            yield Document(name, text, items_of(decode_entries(stored).values()), known)
        last = batch[-1][0]
