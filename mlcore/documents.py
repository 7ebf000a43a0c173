"""A text with its annotations, as formats and models pass it around."""

from dataclasses import dataclass

from mlcore.annotations import Item


@dataclass(frozen=True, slots=True)
class Document:
    """`name` is a relative path without its extension.

    `items` is None for an unannotated text, and empty where there is nothing to mark.
    `complete_for` names the span types, relation types and roles of which every instance is
    marked (None: all of them). For any other type, what is not marked is unknown, not absent.
    """

    name: str
    text: str
    items: tuple[Item, ...] | None = None
    complete_for: frozenset[str] | None = None

    def is_complete_for(self, type_name: str) -> bool:
        return self.complete_for is None or type_name in self.complete_for
