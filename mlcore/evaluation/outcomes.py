"""Sorts a model's errors as NTNU did (Marsi et al. 2017), by pairing them with the gold's marks."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from mlcore.annotations import Item
from mlcore.diff import Extent, Position, Value, diff
from mlcore.documents import Document
from mlcore.schema import Schema

Kind = Literal["right", "spurious", "missed", "boundary", "label", "both"]
ERRORS: dict[Kind, str] = {
    "spurious": "Spurious",
    "missed": "Missed",
    "boundary": "Wrong boundary",
    "label": "Wrong label",
    "both": "Wrong boundary and label",
}


class Claim(NamedTuple):
    position: Position
    value: Value

    @property
    def is_link(self) -> bool:
        return len(self.position) == 2

    @property
    def start(self) -> int:
        return self.position[0][0][0]

    @property
    def end(self) -> int:
        return max(extent[-1][1] for extent in self.position)


class Outcome(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A side that says nothing has "" for its type."""

    is_link: bool
    kind: Kind
    gold: str
    predicted: str

    @property
    def types(self) -> tuple[str, str]:
        return self.gold, self.predicted


class Match(msgspec.Struct, frozen=True):
    """What the gold and a model say of one place. `confidence` is the model's."""

    gold: Claim | None
    predicted: Claim | None
    confidence: float | None = None

    @property
    def place(self) -> Claim:
        found = self.gold or self.predicted
        assert found
        return found

    @property
    def kind(self) -> Kind:
        if self.gold is None or self.predicted is None:
            return "missed" if self.gold else "spurious"
        if self.gold.position == self.predicted.position:
            return "right" if self.gold.value == self.predicted.value else "label"
        return "boundary" if self.gold.value == self.predicted.value else "both"

    @property
    def outcome(self) -> Outcome:
        types = (claim.value.type if claim else "" for claim in (self.gold, self.predicted))
        return Outcome(self.place.is_link, self.kind, *types)


def claims_of(text: str, items: Sequence[Item], schema: Schema) -> list[Claim]:
    """Each span and link once, in text order."""
    places = diff(text, items, (), schema)
    return [Claim(place.position, value) for place in places for value in place.left]


def matches(gold: Document, predicted: Sequence[Item], schema: Schema) -> list[Match]:
    """Each mark that scoring counts, once, in text order.

    A link's label includes its direction, and its boundaries are those of both its ends.
    """
    found, missed = [], []
    wrong: dict[Claim, float | None] = {}
    for comparison in diff(gold.text, gold.items or (), predicted, schema):
        for value, mark in comparison.right.items():
            claim = Claim(comparison.position, value)
            if value in comparison.left:
                found.append(Match(claim, claim, mark.confidence))
            elif gold.is_complete_for(value.type):
                wrong[claim] = mark.confidence
        missed += [Claim(comparison.position, value) for value in comparison.only_left]
    unpaired = set(missed)
    for wanted, given in sorted(overlapping(missed, list(wrong)), key=_distance):
        if wanted in unpaired and given in wrong:
            unpaired.remove(wanted)
            found.append(Match(wanted, given, wrong.pop(given)))
    found += [Match(claim, None) for claim in unpaired]
    found += [Match(None, claim, confidence) for claim, confidence in wrong.items()]
    return sorted(found, key=lambda match: match.place)


def overlapping(gold: list[Claim], predicted: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """One sweep along the text, since a long document has too many pairs to try."""
    open_claims: list[list[Claim]] = [[], []]
    for claim, side in sorted([(one, 0) for one in gold] + [(one, 1) for one in predicted]):
        others = [one for one in open_claims[1 - side] if one.position[0][-1][1] > claim.start]
        open_claims[1 - side] = others
        open_claims[side].append(claim)
        for other in others:
            ends = zip(claim.position, other.position, strict=False)
            if claim.is_link == other.is_link and all(_shared(*pair) for pair in ends):
                yield (other, claim) if side else (claim, other)


def _distance(pair: tuple[Claim, Claim]) -> tuple[bool, bool, int, tuple[Claim, Claim]]:
    """The same place pairs first, then the same label, then the most shared text."""
    gold, predicted = pair
    shared = sum(map(_shared, gold.position, predicted.position))
    return gold.position != predicted.position, gold.value != predicted.value, -shared, pair


def _shared(one: Extent, other: Extent) -> int:
    return sum(max(min(a[1], b[1]) - max(a[0], b[0]), 0) for a in one for b in other)
