"""Compares two annotation sets on one text: first by position, then by value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mlcore.annotations import Fragment, Item, Span, spans_of
from mlcore.links import Link, links_of
from mlcore.schema import Schema

Extent = tuple[Fragment, ...]
# One extent for a span; for a link, those of its two ends in text order.
Position = tuple[Extent, ...]


class Value(NamedTuple):
    """What is said at a position. Spans and symmetric links have no direction."""

    type: str
    direction: Literal["", "forward", "backward"] = ""


@dataclass(frozen=True, slots=True)
class Comparison:
    """What each side says at one position, and the span or link that says it."""

    position: Position
    left: dict[Value, Span | Link] = field(default_factory=dict)
    right: dict[Value, Span | Link] = field(default_factory=dict)

    @property
    def is_link(self) -> bool:
        return len(self.position) == 2

    @property
    def agreed(self) -> set[Value]:
        return self.left.keys() & self.right.keys()

    @property
    def only_left(self) -> set[Value]:
        return self.left.keys() - self.right.keys()

    @property
    def only_right(self) -> set[Value]:
        return self.right.keys() - self.left.keys()


def diff(
    text: str, left: Sequence[Item], right: Sequence[Item], schema: Schema
) -> list[Comparison]:
    """Every position that either side marks, in text order. Ids and repeats play no part."""
    lefts, rights = (_by_position(text, items, schema) for items in (left, right))
    return [
        Comparison(position, lefts.get(position, {}), rights.get(position, {}))
        for position in sorted(lefts.keys() | rights.keys())
    ]


def extent_of(span: Span, text: str) -> Extent:
    """The fragments in order, joined where only white space parts them.

    brat has to write a span over a line break as two fragments, and it is still the same span.
    """
    if len(span.fragments) == 1:
        return span.fragments
    first, *rest = sorted(span.fragments)
    extent = [first]
    for start, end in rest:
        if text[extent[-1][1] : start].strip():
            extent.append((start, end))
        else:
            extent[-1] = (extent[-1][0], max(end, extent[-1][1]))
    return tuple(extent)


def claim_of(link: Link, text: str) -> tuple[Position, Value]:
    source, target = extent_of(link.source, text), extent_of(link.target, text)
    direction: Literal["forward", "backward"] = "forward" if source <= target else "backward"
    position = (min(source, target), max(source, target))
    return position, Value(link.type.name, "" if link.symmetric else direction)


def marks_in(
    text: str, items: Sequence[Item], schema: Schema
) -> Iterator[tuple[Position, Value, Span | Link]]:
    for span in spans_of(items):
        yield (extent_of(span, text),), Value(span.type), span
    for link in links_of(items, schema):
        yield *claim_of(link, text), link


def _by_position(
    text: str, items: Sequence[Item], schema: Schema
) -> dict[Position, dict[Value, Span | Link]]:
    found: dict[Position, dict[Value, Span | Link]] = defaultdict(dict)
    for position, value, mark in marks_in(text, items, schema):
        found[position].setdefault(value, mark)
    return found
