"""From the scored candidates of any span model to the spans that are suggested."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span
from mlcore.spans.tags import Mark

# An outer type, an inner type, and whether the two cover the same tokens.
Nesting = tuple[str, str, bool]

_LEAST_NESTED_SHARE = 0.02


@dataclass(frozen=True, slots=True)
class Candidate:
    type: str
    tokens: range
    probability: float


def usual_nestings(documents: Iterable[Sequence[Mark]]) -> frozenset[Nesting]:
    """The ways in which the gold nests spans of different types, slips aside."""
    totals: Counter[str] = Counter()
    nestings: Counter[Nesting] = Counter()
    for marks in documents:
        totals.update(mark.type for mark in marks)
        over: dict[int, list[Mark]] = defaultdict(list)
        for mark in marks:
            for index in mark.tokens:
                over[index].append(mark)
        nestings.update(
            (outer.type, inner.type, outer.tokens == inner.tokens)
            for inner in marks
            for outer in over[inner.tokens.start]
            if outer.type != inner.type and inner.tokens.stop <= outer.tokens.stop
        )
    return frozenset(
        nesting
        for nesting, count in nestings.items()
        if count >= _LEAST_NESTED_SHARE * min(totals[nesting[0]], totals[nesting[1]])
    )


def made_consistent(analysis: Analysis, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Move each probability halfway up to the best that its phrase has in the document."""
    phrases = [(candidate.type, analysis.phrase(candidate.tokens)) for candidate in candidates]
    best: dict[tuple[str, str], float] = defaultdict(float)
    for phrase, candidate in zip(phrases, candidates, strict=True):
        best[phrase] = max(best[phrase], candidate.probability)
    for phrase, candidate in zip(phrases, candidates, strict=True):
        probability = (candidate.probability + best[phrase]) / 2
        yield Candidate(candidate.type, candidate.tokens, probability)


def choose_spans(
    analysis: Analysis, candidates: Iterable[Candidate], nestings: frozenset[Nesting]
) -> list[Span]:
    """Take candidates from the likeliest down, unless they clash with one already taken."""
    chosen = []
    over: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda candidate: -candidate.probability):
        others = (other for index in candidate.tokens for other in over[index])
        if all(_nesting(candidate, other) in nestings for other in others):
            chosen.append(candidate)
            for index in candidate.tokens:
                over[index].append(candidate)
    chosen.sort(key=lambda candidate: (candidate.tokens.start, -candidate.tokens.stop))
    return [
        Span(
            id=f"T{number}",
            type=candidate.type,
            fragments=(analysis.offsets(candidate.tokens),),
            origin="suggested",
            confidence=round(min(candidate.probability, 1.0), 3),
        )
        for number, candidate in enumerate(chosen, start=1)
    ]


def _nesting(one: Candidate, other: Candidate) -> Nesting | None:
    inner, outer = sorted((one, other), key=lambda candidate: len(candidate.tokens))
    if inner.tokens[0] in outer.tokens and inner.tokens[-1] in outer.tokens:
        return outer.type, inner.type, outer.tokens == inner.tokens
    return None
