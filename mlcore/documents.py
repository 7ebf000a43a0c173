"""A text with its annotations, as formats and models pass it around."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mlcore.annotations import Item, Relation, references_of
from mlcore.schema import Schema

UNTYPED = "Untyped-pair"
"""The type of a relation that is known to hold, but of which the type is not known."""


class Source(NamedTuple):
    """Where a document was read. `places` has the file and line of each of its items, if known."""

    file: str
    line: int | None = None
    places: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """`name` is a relative path without its extension.

    `items` is None for an unannotated text, and empty where there is nothing to mark.
    `complete_for` names the span types, relation types and roles of which every instance is
    marked (None: all of them). For any other type, what is not marked is unknown, not absent.
    `spans_only` says that its file's format holds no links, and so is silent on them.
    `tokenised` says that the text came as tokens: spaces part them, and line breaks sentences.
    """

    name: str
    text: str
    items: tuple[Item, ...] | None = None
    complete_for: frozenset[str] | None = None
    spans_only: bool = False
    tokenised: bool = False
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False)
    source: Source | None = field(default=None, compare=False, repr=False)

    def is_complete_for(self, type_name: str) -> bool:
        return self.complete_for is None or type_name in self.complete_for

    def meta_unlike(self, other: Mapping[str, Any]) -> list[str]:
        """The fields to which `other` gives another value."""
        return [name for name, value in self.meta.items() if other.get(name, value) != value]

    def untyped_pairs(self) -> list[Relation]:
        return [i for i in self.items or () if isinstance(i, Relation) and i.type == UNTYPED]

    def as_gold_for(self, schema: Schema) -> "Document":
        """The document, complete for no more of the schema than its format could hold.

        An untyped pair is a question, and so no part of gold.
        """
        untyped = {pair.id for pair in self.untyped_pairs()}
        if not (self.spans_only or untyped):
            return self
        items = self.items and tuple(
            item for item in self.items if untyped.isdisjoint((item.id, *references_of(item)))
        )
        known = frozenset(span.name for span in schema.spans if self.is_complete_for(span.name))
        return replace(self, items=items, complete_for=known)
