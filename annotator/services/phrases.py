"""Suggestions before there is a model: phrases that were labelled before, and listed terms."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import Length

from annotator.models import AnnotationSet, Document
from annotator.models.documents import decode_entries
from annotator.models.prepared import prepared
from annotator.services import terms
from annotator.services.terms import Stamp
from mlcore import documents as plain
from mlcore.annotations import Item, Span, spans_of
from mlcore.edits import items_of
from mlcore.links import suggested_items
from mlcore.schema import Schema
from mlcore.suggesting.known_phrases import Labelled, labelled_matches, spans_from, term_matches
from mlcore.suggesting.suggestions import as_suggestions

# A project with more gold than this is long past needing a model, and must stay quick without one.
_MOST_SETS, _MOST_CHARACTERS = 300, 400_000


class _Source(NamedTuple):
    """The gold, or one person's work. `stamp` changes whenever its sets do."""

    project_id: int
    user_id: int | None
    stamp: tuple[object, ...]


def suggestions_for(document: Document, user_id: int, imported: Sequence[Item]) -> Sequence[Item]:
    """From gold and from the person's own work."""
    project = document.project
    sources = tuple(
        _Source(project.pk, whose, stamp)
        for whose in (None, user_id)
        for stamp in _stamp(project.pk, whose, gold=whose is None)
    )
    taken, schema = tuple(spans_of(imported)), project.schema.in_use()
    return _suggested(document.text, schema, sources, terms.stamp_of(project), taken)


@lru_cache(maxsize=8)
def _suggested(
    text: str,
    schema: Schema,
    sources: tuple[_Source, ...],
    term_list: Stamp | None,
    taken: tuple[Span, ...],
) -> Sequence[Item]:
    """Cached, since an open editor asks again and again."""
    names = terms.type_names(schema)
    labelled = labelled_matches(text, list(map(_labelled, sources)))
    listed = term_matches(text, terms.index_at(term_list) if term_list else ())
    matches = [
        *(match for match in labelled if schema.span_type(match.type)),
        *(m._replace(type=name) for m in listed if (name := names.get(m.type.lower()))),
    ]
    return as_suggestions(suggested_items(spans_from(matches, taken), [], schema))


def _sets(project_id: int, user_id: int | None) -> QuerySet[AnnotationSet]:
    status = Document.Status.GOLD if user_id is None else Document.Status.STARTED
    documents = Document.objects.filter(project=project_id, status=status).order_by("-pk")
    if user_id is None:
        documents = documents[:_MOST_SETS]
    sets = AnnotationSet.objects.filter(annotator=user_id, document__in=documents.values("pk"))
    newest = sets.order_by("-document_id").values("pk")[:_MOST_SETS]
    return AnnotationSet.objects.filter(pk__in=newest)


@prepared
def _stamp(project_id: int, user_id: int | None, *, gold: bool) -> "QuerySet[Any, tuple[Any, ...]]":
    """One row, or none where there are no sets."""
    together = _sets(project_id, None if gold else user_id).values("annotator")
    return together.values_list("annotator").annotate(
        Count("pk"), Sum("pk"), Sum("revision"), Max("updated_at")
    )


@lru_cache(maxsize=16)
def _labelled(source: _Source) -> Labelled:
    sets = _sets(source.project_id, source.user_id)
    chosen, room = [], _MOST_CHARACTERS
    for key, size in sets.order_by("-updated_at").values_list("pk", Length("document__text")):
        chosen.append(key)
        if (room := room - size) <= 0:
            break
    rows = sets.filter(pk__in=chosen).values_list("document__text", "entries_json", "complete_for")
    return Labelled.of(
        [
            plain.Document("", text, items_of(decode_entries(stored).values()), frozenset(types))
            for text, stored, types in rows
        ]
    )
