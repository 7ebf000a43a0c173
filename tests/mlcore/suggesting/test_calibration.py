import math
import random

import pytest

from mlcore.suggesting.calibration import LEAST_THRESHOLD, Calibration

PRIOR = Calibration({"odds": 1.0})


def cases(count, slope, bias):
    """From a network whose odds are off by this slope and bias."""
    generator = random.Random(0)
    odds = [generator.uniform(-4, 4) for _ in range(count)]
    chances = [1 / (1 + math.exp(-slope * one - bias)) for one in odds]
    return [
        ({"bias": 1.0, "odds": one}, generator.random() < chance)
        for one, chance in zip(odds, chances, strict=True)
    ]


@pytest.mark.parametrize(("slope", "bias"), [(0.4, -1.0), (2.0, 1.0), (-1.0, 0.0)])
def test_many_cases_undo_a_network_s_overconfidence_or_shyness(slope, bias):
    weights = PRIOR.refitted(cases(10_000, slope, bias)).weights
    assert weights == pytest.approx({"odds": slope, "bias": bias}, abs=0.12)


def test_few_cases_move_the_prior_only_a_little():
    assert PRIOR.refitted([]) == PRIOR
    lucky = PRIOR.refitted([({"bias": 1.0, "odds": 0.0}, True)] * 3)
    assert 0.5 < lucky.confidence({"bias": 1.0, "odds": 0.0}) < 0.6


def test_the_threshold_gives_the_best_counted_f1():
    generator = random.Random(0)
    chances = [generator.random() for _ in range(20_000)]
    right = [generator.random() < chance for chance in chances]
    gold = 2 * sum(right)

    def f1(threshold):
        kept = [hit for hit, chance in zip(right, chances, strict=True) if chance >= threshold]
        return 2 * sum(kept) / (len(kept) + gold)

    chosen = PRIOR.with_best_threshold(chances, gold).threshold
    assert f1(chosen) > max(f1(step / 20) for step in range(20)) - 0.002 > f1(0.5)


def test_a_hopeless_model_does_not_flood_the_page():
    assert PRIOR.with_best_threshold([0.05] * 100, 500).threshold == LEAST_THRESHOLD
