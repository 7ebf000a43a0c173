"""Calibrates a twin on the held-out documents, and gives its predictions for them.

No document is scored with confidences or a threshold that it helped to choose: each half is
judged with the calibration that the other half gives. The saved calibration comes from both.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from msgspec.structs import replace

from mlcore.analysis.readings import Reading
from mlcore.annotations import Span, spans_of
from mlcore.diff import Position, Value, claim_of
from mlcore.evaluation.outcomes import claims_of
from mlcore.links import Link, suggested_items
from mlcore.model import Model
from mlcore.networks.devices import one_thread
from mlcore.progress import Advance, portion
from mlcore.relations.decoding import choose_links
from mlcore.schema import Schema
from mlcore.spans.decoding import choose_spans
from mlcore.suggesting.calibration import (
    LEAST_THRESHOLD,
    Calibration,
    Calibrations,
    Evidence,
    Guess,
)
from mlcore.training.holdout import Prediction, text_key

T = TypeVar("T", Span, Link)


class _Gold:
    """What one held-out document says, of the types that it is complete for."""

    def __init__(self, reading: Reading, schema: Schema) -> None:
        self.reading = reading
        self.document = document = reading.analysis.document
        # Copies of one text fall in one half.
        self.half = text_key(document.text)[-1] % 2
        self.claims = set(claims_of(document.text, document.items or (), schema))

    def count(self, ends: int) -> int:
        complete = self.document.is_complete_for
        return sum(len(at) == ends and complete(value.type) for at, value in self.claims)

    def judged(self, claims: Sequence[tuple[Position, Value, Evidence]]) -> list["_Case"]:
        return [
            (evidence, (position, value) in self.claims)
            for position, value, evidence in claims
            if self.document.is_complete_for(value.type)
        ]


_Case = tuple[Evidence, bool]


@dataclass(frozen=True, slots=True)
class _Trial(Generic[T]):
    """One document's guesses: which were right, how many could be, and how to choose among them."""

    gold: _Gold
    cases: list[_Case]
    wanted: int
    choose: Callable[[Calibration], list[T]]


@one_thread()
def assess(
    twin: Model, held_out: Sequence[Reading], advance: Advance
) -> tuple[Calibrations, list[Prediction]]:
    golds = [_Gold(reading, twin.schema) for reading in held_out]
    span_trials, link_trials, given_trials = [], [], []
    for index, gold in enumerate(golds):
        span_trials.append(_span_trial(twin, gold))
        portion(advance, 0, 2)(index / len(golds))
    span_calibration, spans = _cross_fitted(twin.calibrations.spans, span_trials)

    names: list[_Case] = []
    for index, (gold, suggested) in enumerate(zip(golds, spans, strict=True)):
        link_trials.append(_link_trial(twin, gold, suggested))
        given_trials.append(_link_trial(twin, gold, spans_of(gold.document.items or ())))
        names += [
            (evidence, claim_of(link, gold.document.text) in gold.claims)
            for link, evidence in twin.name_guesses(gold.reading, twin.schema)
        ]
        portion(advance, 1, 2)(index / len(golds))
    link_calibration, links = _cross_fitted(twin.calibrations.links, link_trials)

    calibrations = Calibrations(
        spans=span_calibration,
        links=link_calibration,
        given_links=_fitted(twin.calibrations.given_links, given_trials),
        names=twin.calibrations.names.refitted(names),
    )
    return calibrations, [
        (gold.document, suggested_items(own_spans, own_links, twin.schema))
        for gold, own_spans, own_links in zip(golds, spans, links, strict=True)
    ]


def _span_trial(twin: Model, gold: _Gold) -> _Trial[Span]:
    analysis = gold.reading.analysis
    (guesses,) = twin.span_guesses([gold.reading], twin.schema)
    cases = gold.judged(
        [(((analysis.offsets(one.tokens),),), Value(one.type), why) for one, why in guesses]
    )
    choose = partial(choose_spans, analysis, guesses, nestings=twin.spans.nestings)
    return _Trial(gold, cases, gold.count(ends=1), choose)


def _link_trial(twin: Model, gold: _Gold, spans: Sequence[Span]) -> _Trial[Link]:
    guesses: list[Guess[Link]] = twin.link_guesses(gold.reading, spans, twin.schema)
    cases = gold.judged([(*claim_of(link, gold.document.text), why) for link, why in guesses])
    choose = partial(choose_links, guesses, exclusive=twin.exclusive_links, schema=twin.schema)
    return _Trial(gold, cases, gold.count(ends=2), choose)


def _cross_fitted(
    prior: Calibration, trials: Sequence[_Trial[T]]
) -> tuple[Calibration, list[list[T]]]:
    """The calibration from all the trials, and what each chooses by the other half's."""
    others = [_fitted(prior, [one for one in trials if one.gold.half != half]) for half in (0, 1)]
    return _fitted(prior, trials), [trial.choose(others[trial.gold.half]) for trial in trials]


def _fitted(prior: Calibration, trials: Sequence[_Trial[T]]) -> Calibration:
    calibration = prior.refitted([case for trial in trials for case in trial.cases])
    lenient = replace(calibration, threshold=LEAST_THRESHOLD)
    confidences = (
        mark.confidence or 0.0
        for trial in trials
        for mark in trial.choose(lenient)
        if trial.gold.document.is_complete_for(_type_name(mark))
    )
    return calibration.with_best_threshold(confidences, sum(trial.wanted for trial in trials))


def _type_name(mark: Span | Link) -> str:
    return mark.type.name if isinstance(mark, Link) else mark.type
