"""Suggestions before there is a model: phrases that were labelled before, and listed terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum

from annotator.models import AnnotationSet, Document
from annotator.models.documents import decode_entries
from annotator.models.prepared import prepared
from annotator.services import terms, turns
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


@dataclass(frozen=True)
class _Source:
    """The gold, or one person's work. `stamp` changes whenever its sets do.

    `elsewhere` stays the same through edits to the open document, which cannot change what is
    suggested for it. In a long text, each would otherwise cost a new search.
    """

    project_id: int
    user_id: int | None
    elsewhere: tuple[object, ...]
    stamp: tuple[object, ...] = field(compare=False)


def suggestions_for(document: Document, user_id: int, imported: Sequence[Item]) -> Sequence[Item]:
    """From gold and from the person's own work."""
    project = document.project
    sources = tuple(
        _Source(project.pk, whose, (count, ids, *elsewhere), (count, ids, revisions, time))
        for whose in (None, user_id)
        for _, count, ids, *elsewhere, revisions, time in _stamps(
            project.pk, whose, document.pk, gold=whose is None
        )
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
    known = [_labelled(one.project_id, one.user_id, one.stamp) for one in sources]
    labelled = labelled_matches(text, known)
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
def _stamps(
    project_id: int, user_id: int | None, document_id: int, *, gold: bool
) -> "QuerySet[Any, tuple[Any, ...]]":
    """One row, or none where there are no sets."""
    together = _sets(project_id, None if gold else user_id).values_list("annotator")
    others = ~Q(document=document_id)
    return together.annotate(
        count=Count("pk"),
        ids=Sum("pk"),
        other_revisions=Sum("revision", filter=others),
        other_time=Max("updated_at", filter=others),
        revisions=Sum("revision"),
        time=Max("updated_at"),
    )


@lru_cache(maxsize=16)
def _labelled(project_id: int, user_id: int | None, stamp: tuple[object, ...]) -> Labelled:
    sets = _sets(project_id, user_id).order_by("-updated_at")
    chosen = turns.first_ids(sets, "document__text", _MOST_SETS, _MOST_CHARACTERS)
    rows = sets.filter(pk__in=chosen).values_list("document__text", "entries_json", "complete_for")
    return Labelled.of(
        [
            plain.Document("", text, items_of(decode_entries(stored).values()), frozenset(types))
            for text, stored, types in rows
        ]
    )
