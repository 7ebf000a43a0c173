"""From the scored candidates of any span model to the spans that are suggested."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mlcore.analysis.abbreviations import definitions
from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span
from mlcore.spans.tags import Mark
from mlcore.suggesting.calibration import Calibration, Guess, log_odds

# An outer type, an inner type, and whether the two cover the same tokens.
Nesting = tuple[str, str, bool]

# Under this, a CRF need not offer a span at all.
LEAST_PROBABILITY = 0.03
_LEAST_NESTED_SHARE = 0.02


class Candidate(NamedTuple):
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


def with_evidence(analysis: Analysis, candidates: Sequence[Candidate]) -> list[Guess[Candidate]]:
    """Each candidate with its own odds, and what the rest of the document says of its phrase."""
    phrases = {tokens: analysis.phrase(tokens) for tokens in {one.tokens for one in candidates}}
    places = Counter(phrases.values())
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for one in candidates:
        totals[phrases[one.tokens], one.type] += one.probability
    partners: dict[str, str] = {}
    for short, tokens in definitions(analysis):
        partners |= {short.lower(): analysis.phrase(tokens), analysis.phrase(tokens): short.lower()}

    def usual_odds(phrase: str, name: str) -> float:
        return log_odds(totals.get((phrase, name), 0.0) / (places[phrase] or 1))

    guesses = []
    for one in candidates:
        phrase, odds = phrases[one.tokens], log_odds(one.probability)
        evidence = {"bias": 1.0, f"type={one.type}": 1.0, "odds": odds}
        if len(one.tokens) > 1:
            evidence["length"] = math.log(len(one.tokens))
        if places[phrase] > 1:
            evidence["repeats"] = usual_odds(phrase, one.type) - odds
        if phrase in partners:
            evidence["abbreviation"] = usual_odds(partners[phrase], one.type) - odds
        guesses.append(Guess(one, evidence))
    return guesses


def choose_spans(
    analysis: Analysis,
    guesses: Iterable[Guess[Candidate]],
    calibration: Calibration,
    nestings: frozenset[Nesting] | None,
) -> list[Span]:
    """Take candidates from the likeliest down, unless they clash with one already taken."""
    rated = ((one, calibration.confidence(evidence)) for one, evidence in guesses)
    likely = (Candidate(one.type, one.tokens, p) for one, p in rated if p >= calibration.threshold)
    chosen = []
    over: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in sorted(likely, key=lambda candidate: -candidate.probability):
        others = (other for index in candidate.tokens for other in over[index])
        if nestings is None or all(_nesting(candidate, other) in nestings for other in others):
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
            confidence=round(candidate.probability, 3),
        )
        for number, candidate in enumerate(chosen, start=1)
    ]


def _nesting(one: Candidate, other: Candidate) -> Nesting | None:
    inner, outer = sorted((one, other), key=lambda candidate: len(candidate.tokens))
    if inner.tokens[0] in outer.tokens and inner.tokens[-1] in outer.tokens:
        return outer.type, inner.type, outer.tokens == inner.tokens
    return None
