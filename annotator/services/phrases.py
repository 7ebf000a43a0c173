"""Suggestions before there is a model: phrases that were labelled before, and listed terms."""

from collections.abc import Sequence
from functools import lru_cache

from django.db.models import QuerySet
from django.db.models.functions import Length

from annotator.models import AnnotationSet, Document
from annotator.models.documents import decode_entries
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


def suggestions_for(document: Document, user_id: int, imported: Sequence[Item]) -> Sequence[Item]:
    """From gold and from the person's own work. A copy of this text would give its gold away."""
    project = document.project
    newest = project.documents.order_by("-pk").values("pk")
    gold = AnnotationSet.objects.filter(
        annotator=None, document__in=newest.filter(status=Document.Status.GOLD)[:_MOST_SETS]
    )
    own = AnnotationSet.objects.filter(
        annotator=user_id, document__in=newest.filter(status=Document.Status.STARTED)
    )
    sources = tuple(_stamps(sets, document) for sets in (gold, own))
    taken, schema = tuple(spans_of(imported)), project.schema.in_use()
    return _suggested(document.text, schema, sources, terms.stamp_of(project), taken)


@lru_cache(maxsize=8)
def _suggested(
    text: str,
    schema: Schema,
    sources: tuple[tuple[Stamp, ...], ...],
    term_list: Stamp | None,
    taken: tuple[Span, ...],
) -> Sequence[Item]:
    """Cached, since an open editor asks again and again."""
    names = terms.type_names(schema)
    labelled = labelled_matches(text, [_labelled(stamps) for stamps in sources if stamps])
    listed = term_matches(text, terms.index_at(term_list) if term_list else ())
    matches = [
        *(match for match in labelled if schema.span_type(match.type)),
        *(m._replace(type=name) for m in listed if (name := names.get(m.type.lower()))),
    ]
    return as_suggestions(suggested_items(spans_from(matches, taken), [], schema))


def _stamps(sets: QuerySet[AnnotationSet], document: Document) -> tuple[Stamp, ...]:
    others = sets.exclude(document__text_hash=document.text_hash).order_by("-document_id")
    return tuple(others.values_list("pk", "updated_at")[:_MOST_SETS])


@lru_cache(maxsize=16)
def _labelled(stamps: tuple[Stamp, ...]) -> Labelled:
    sets = AnnotationSet.objects.filter(pk__in=[key for key, _ in stamps])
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
