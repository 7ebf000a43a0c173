"""Counting and listing what a format could not hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from mlcore.annotations import Equivalence, Event, Item, Relation, Span, anchors_of, references_of
from mlcore.documents import Document

_LONGEST_QUOTE = 60


@dataclass
class Losses:
    """`counts` go by a description such as "relations". `listing` gets a line for each loss."""

    listing: Callable[[str], object] = lambda line: None
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, what: str, place: str, thing: str) -> None:
        self.counts[what] += 1
        self.listing(" ".join(f"{place}: {thing} ({what})".split()))

    def add_span(self, what: str, document: Document, span: Span) -> None:
        self.add(what, document.name, f"{span.type} {_quoted(span, document.text)}")

    def add_attached(self, document: Document, items: Iterable[Item]) -> None:
        """Items that point to others: everything but spans."""
        anchors: Mapping[str, Span] = {}
        for item in items:
            anchors = anchors or anchors_of(document.items or ())
            ends = (
                _quoted(anchors[key], document.text) if key in anchors else key
                for key in references_of(item)
            )
            joint = " → " if isinstance(item, Relation) else ", "
            self.add(_kind(item), document.name, f"{item.type} {joint.join(ends)}")

    def add_metadata(self, document: Document) -> None:
        if document.meta:
            self.add("documents' metadata", document.name, ", ".join(document.meta))


def _kind(item: Item) -> str:
    if isinstance(item, Relation | Equivalence):
        return "relations"
    return "events" if isinstance(item, Event) else "attributes, references and notes"


def _quoted(span: Span, text: str) -> str:
    words = " ".join(text[a : min(b, a + _LONGEST_QUOTE + 1)] for a, b in span.fragments)
    words = words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}…"
    return f"“{words}” {';'.join(f'{start}-{end}' for start, end in span.fragments)}"
