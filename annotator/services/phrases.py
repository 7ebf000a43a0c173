"""Suggestions before there is a model: phrases that were labelled before, and listed terms."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from django.db.models import QuerySet
from django.db.models.functions import Length

from annotator.models import AnnotationSet, Document
from annotator.models.documents import decode_entries
from annotator.services import terms
from mlcore import documents as plain
from mlcore.annotations import Item, spans_of
from mlcore.edits import items_of
from mlcore.known_phrases import Labelled, labelled_matches, spans_from, term_matches
from mlcore.links import suggested_items
from mlcore.suggestions import as_suggestions

# A project with more gold than this is long past needing a model, and must stay quick without one.
_MOST_SETS, _MOST_CHARACTERS = 300, 400_000


def suggestions_for(document: Document, user_id: int, imported: Sequence[Item]) -> list[Item]:
    """From gold and from the person's own work. A copy of this text would give its gold away."""
    project = document.project
    newest = project.documents.order_by("-pk").values("pk")
    gold = AnnotationSet.objects.filter(
        annotator=None, document__in=newest.filter(status=Document.Status.GOLD)[:_MOST_SETS]
    )
    own = AnnotationSet.objects.filter(
        annotator=user_id, document__in=newest.filter(status=Document.Status.STARTED)
    )
    sources = [_labelled(_stamps(sets, document)) for sets in (gold, own)]
    names = terms.type_names(project.schema)
    labelled = [m for m in labelled_matches(document.text, sources) if m.type.lower() in names]
    listed = [
        match._replace(type=names[match.type.lower()])
        for match in term_matches(document.text, terms.index_of(project))
        if match.type.lower() in names
    ]
    spans = spans_from([*labelled, *listed], spans_of(imported))
    return as_suggestions(suggested_items(spans, [], project.schema))


def _stamps(sets: QuerySet[AnnotationSet], document: Document) -> tuple[tuple[int, datetime], ...]:
    others = sets.exclude(document__text_hash=document.text_hash).order_by("-document_id")
    return tuple(others.values_list("pk", "updated_at")[:_MOST_SETS])


@lru_cache(maxsize=16)
def _labelled(stamps: tuple[tuple[int, datetime], ...]) -> Labelled:
    """The stamps name the sets and change with them."""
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
