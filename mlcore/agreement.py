"""How far people agree: F1 on spans and links, and kappa and alpha on tokens."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from mlcore.annotations import spans_of
from mlcore.diff import marks_in
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Claim, overlapping
from mlcore.evaluation.scoring import Counts
from mlcore.schema import Schema
from mlcore.suggesting.known_phrases import TOKEN

Label = frozenset[str]
"""The types of the spans that touch a token, which is a word or a sign."""
MEASURES = ("exact", "overlapping", "relations")
_NOTHING: Label = frozenset()


@dataclass(frozen=True, slots=True)
class Side:
    """What one person, or the gold, says of a text. It has a label for each token."""

    claims: set[Claim]
    labels: list[Label]
    complete_for: frozenset[str] | None

    def within(self, types: frozenset[str]) -> Self:
        claims = {claim for claim in self.claims if claim.value.type in types}
        return type(self)(claims, [label & types for label in self.labels], types)


def sides_of(documents: Sequence[Document], schema: Schema) -> list[Side]:
    """They all have the same text."""
    text, sides = documents[0].text, []
    tokens = [match.span() for match in TOKEN.finditer(text)]
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    for document in documents:
        items, labels = document.items or (), [_NOTHING] * len(tokens)
        for span in spans_of(items):
            own = frozenset((span.type,))
            for start, end in span.fragments:
                for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                    labels[index] = labels[index] | own if labels[index] else own
        claims = {Claim(position, value) for position, value, _ in marks_in(text, items, schema)}
        sides.append(Side(claims, labels, document.complete_for))
    return sides


@dataclass
class Tally:
    """Two sides, over the documents that both did. `tokens` counts each pair of labels."""

    documents: int = 0
    tokens: Counter[tuple[Label, Label]] = field(default_factory=Counter)
    # By whether they are links and by type: what both say, only the second, and only the first.
    _claims: tuple[Counter[tuple[bool, str]], ...] = field(
        default_factory=lambda: (Counter(), Counter(), Counter())
    )
    _overlaps: Counter[str] = field(default_factory=Counter)

    def add(self, first: Side, second: Side) -> tuple[int, int]:
        """Gives how many marks only one side has, and how many there are.

        A type for which a side is not complete is left out.
        """
        for types in (first.complete_for, second.complete_for):
            if types is not None:
                first, second = first.within(types), second.within(types)
        both = first.claims & second.claims
        left, right = first.claims - both, second.claims - both
        for counter, claims in zip(self._claims, (both, right, left), strict=True):
            counter.update([(claim.is_link, claim.value.type) for claim in claims])
        self._overlaps.update(_overlapping_types(left, right))
        self.tokens.update(zip(first.labels, second.labels, strict=True))
        self.documents += 1
        return len(left) + len(right), len(left) + len(right) + len(both)

    @property
    def counts(self) -> dict[str, dict[str, Counts]]:
        """By measure and type."""
        found: dict[str, dict[str, Counts]] = {measure: {} for measure in MEASURES}
        for is_link, name in sorted(set().union(*self._claims)):
            counts = Counts(*(counter[is_link, name] for counter in self._claims))
            found["relations" if is_link else "exact"][name] = counts
            if not is_link:
                near = self._overlaps[name]
                found["overlapping"][name] = counts + Counts(near, -near, -near)
        return found


def cohens_kappa(pairs: Mapping[tuple[Label, Label], int]) -> float | None:
    """From how often each pair of labels occurs. With one label in all, it has no value."""
    firsts, seconds = Counter[Label](), Counter[Label]()
    for (first, second), count in pairs.items():
        firsts[first] += count
        seconds[second] += count
    total = firsts.total()
    observed = sum(count for (first, second), count in pairs.items() if first != second)
    by_chance = total**2 - sum(count * seconds[label] for label, count in firsts.items())
    return 1 - observed * total / by_chance if by_chance else None


def krippendorffs_alpha(units: Mapping[tuple[Hashable, ...], int]) -> float | None:
    """Nominal, from how many tokens were given each row of labels, by however many people.

    The libraries want every token by itself, which is millions in a large project.
    """
    totals: dict[Hashable, int] = defaultdict(int)
    observed = 0.0
    for labels, count in units.items():
        if len(labels) > 1:
            unlike = sum(one != other for one in labels for other in labels)
            observed += count * unlike / (len(labels) - 1)
            for label in labels:
                totals[label] += count
    total = sum(totals.values())
    by_chance = total**2 - sum(count**2 for count in totals.values())
    return 1 - observed * (total - 1) / by_chance if by_chance else None


def _overlapping_types(left: set[Claim], right: set[Claim]) -> Iterable[str]:
    """The type of each pair of spans that overlap. A span is in one pair at most."""
    free = left | right
    spans = ([claim for claim in side if not claim.is_link] for side in (left, right))
    for pair in sorted(overlapping(*spans)):
        if pair[0].value == pair[1].value and free.issuperset(pair):
            free.difference_update(pair)
            yield pair[0].value.type
