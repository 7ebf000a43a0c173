"""Whose work on a document counts in its review, and what each of them says."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from annotator.models import AnnotationSet, Assignment, Document
from mlcore.opinions import Mark, opinion_of


def done_sets() -> QuerySet[AnnotationSet]:
    """Work that its author has marked done, even if it was sent back since."""
    return _with_turn(first_done_at__isnull=False)


def sets_on(document: Document) -> list[AnnotationSet]:
    """Those that are done or, before any is, those that were begun."""
    for sets in (done_sets(), _with_turn()):
        if found := list(sets.filter(document=document).select_related("annotator").order_by("pk")):
            return found
    return []


def marks_of(document: Document, sets: Iterable[AnnotationSet]) -> list[dict[str, Mark]]:
    return [opinion_of(document.text, one.items, document.project.schema).marks for one in sets]


def _with_turn(**condition: object) -> QuerySet[AnnotationSet]:
    """A reviewer's copy of the gold has no turn."""
    turns = Assignment.objects.filter(document=OuterRef("document"), user=OuterRef("annotator"))
    return AnnotationSet.objects.filter(Exists(turns.filter(**condition)))
