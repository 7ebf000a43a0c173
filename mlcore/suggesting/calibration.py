"""Turns what a network says of a suggestion into the chance that it is right."""

import math
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, Self, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

T = TypeVar("T")

Evidence = dict[str, float]

# Under the first, suggestions are mostly clutter. Above the second, F1 can only fall.
LEAST_THRESHOLD, _MOST_THRESHOLD = 0.15, 0.5
# How far a weight is expected to lie from where it starts. A few cases then move it only a little.
_PRIOR_SPREAD = 0.4
_NEWTON_STEPS = 25


class Guess(NamedTuple, Generic[T]):
    value: T
    evidence: Evidence


class Calibration(msgspec.Struct, frozen=True):
    """A logistic regression on the evidence, and the confidence that a suggestion needs.

    A threshold of 0 stays so. It is for systems that choose their suggestions themselves.
    """

    weights: dict[str, float]
    threshold: float = 0.25

    def confidence(self, evidence: Evidence) -> float:
        weight = self.weights.get
        total = sum([weight(name, 0.0) * value for name, value in evidence.items()])
        return 0.5 + math.tanh(total / 2) / 2

    def refitted(self, cases: Sequence[tuple[Evidence, bool]]) -> Self:
        """Fitted to cases that were right or wrong, with the present weights as the prior."""
        names = sorted(set(self.weights).union(*(evidence for evidence, _ in cases)))
        table = np.array([[one.get(name, 0.0) for name in names] for one, _ in cases])
        table = table.reshape(len(cases), len(names))
        right = np.array([is_right for _, is_right in cases])
        weights = prior = np.array([self.weights.get(name, 0.0) for name in names])
        for _ in range(_NEWTON_STEPS):
            chances = 0.5 + np.tanh(table @ weights / 2) / 2
            slope = table.T @ (chances - right) + (weights - prior) / _PRIOR_SPREAD**2
            bend = (table.T * chances * (1 - chances)) @ table
            step = np.linalg.solve(bend + np.eye(len(names)) / _PRIOR_SPREAD**2, slope)
            # Full steps can overshoot for ever when the prior is far from the truth.
            weights = weights - step / max(1.0, 2 * np.abs(step).max())
        return replace(self, weights=dict(zip(names, weights.round(4).tolist(), strict=True)))

    def with_best_threshold(self, confidences: Iterable[float], gold: int) -> Self:
        """The threshold with the best expected F1, which is far steadier than the counted one."""
        ranked = np.sort(np.fromiter(confidences, float))[::-1]
        if not len(ranked) or not self.threshold:
            return self
        hits = ranked.cumsum()
        best = (2 * hits / (np.arange(1, len(ranked) + 1) + max(gold, hits[-1]))).max()
        # A suggestion raises F1 exactly when its chance of being right is over half of it.
        threshold = min(max(float(best) / 2, LEAST_THRESHOLD), _MOST_THRESHOLD)
        return replace(self, threshold=round(threshold, 3))


class Calibrations(msgspec.Struct, frozen=True):
    """For spans, links between suggested spans, links between given ones, and given pairs' types.

    The defaults are priors, taken from dev splits.
    """

    spans: Calibration = Calibration(
        {"bias": -0.15, "odds": 0.85, "repeats": 0.3, "abbreviation": 0.3, "length": -0.3}
    )
    links: Calibration = Calibration({"bias": -0.5, "odds": 0.8, "ends": 0.8, "rival": -0.5})
    given_links: Calibration = Calibration({"bias": -0.5, "odds": 1.0, "rival": -0.5})
    names: Calibration = Calibration({"odds": 1.0})

    @classmethod
    def priors(cls, keep_all_spans: bool, keep_all_links: bool) -> Self:
        plain = Calibration({"odds": 1.0}, threshold=0.0)
        priors = cls(spans=plain) if keep_all_spans else cls()
        return replace(priors, links=plain, given_links=plain) if keep_all_links else priors


def log_odds(probability: float) -> float:
    """Bounded, so that no network's certainty outweighs all other evidence."""
    return math.log((probability + 0.005) / (1.005 - probability))
