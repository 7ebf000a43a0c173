"""Precision, recall and F1, micro-averaged, on exact offsets and type."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from mlcore.annotations import Item
from mlcore.diff import diff
from mlcore.documents import Document
from mlcore.schema import Schema


class Interval(NamedTuple):
    low: float
    high: float


class Counts(msgspec.Struct, frozen=True, gc=False):
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def support(self) -> int:
        return self.tp + self.fn

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return self.tp / self.support if self.tp else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0


class Scores(msgspec.Struct, frozen=True):
    """Counts for each type that was marked or predicted. `relation_types` includes event roles."""

    span_types: dict[str, Counts] = {}
    relation_types: dict[str, Counts] = {}

    @property
    def spans(self) -> Counts:
        return sum(self.span_types.values(), Counts())

    @property
    def relations(self) -> Counts:
        return sum(self.relation_types.values(), Counts())

    @property
    def overall(self) -> Counts:
        return self.spans + self.relations


def score(pairs: Iterable[tuple[Document, Sequence[Item]]], schema: Schema) -> Scores:
    """Score each gold document against the items predicted for its text.

    A relation needs its type, its direction if it has one, and the offsets of both ends. A
    prediction is wrong only where the gold is complete for its type. Unannotated documents are
    left out.
    """
    spans: dict[str, Counter[str]] = defaultdict(Counter)
    relations: dict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in pairs:
        if gold.items is None:
            continue
        for comparison in diff(gold.text, gold.items, predicted, schema):
            tallies = relations if comparison.is_link else spans
            for value in comparison.agreed:
                tallies[value.type]["tp"] += 1
            for value in comparison.only_left:
                tallies[value.type]["fn"] += 1
            for value in comparison.only_right:
                if gold.is_complete_for(value.type):
                    tallies[value.type]["fp"] += 1
    return Scores(_counts(spans), _counts(relations))


def _counts(tallies: dict[str, Counter[str]]) -> dict[str, Counts]:
    return {name: Counts(**tallies[name]) for name in sorted(tallies)}
