import random

import pytest

from mlcore.evaluation.bootstrap import differences, estimates
from mlcore.evaluation.estimates import OVERALL, RELATIONS, SPANS, Row
from mlcore.evaluation.scoring import Counts, Scores


def documents(chance, count, skill):
    """Some documents are harder than others. F1 over all such documents is `skill`."""
    for _ in range(count):
        own = skill + chance.uniform(-0.25, 0.25)
        right = sum(chance.random() < own for _ in range(20))
        yield Scores({"A": Counts(right, 20 - right, 20 - right)})


@pytest.mark.parametrize("count", [8, 40])
def test_an_interval_holds_the_true_score_about_nineteen_times_in_twenty(count):
    chance = random.Random(0)
    intervals = [estimates(list(documents(chance, count, 0.6)))[SPANS].interval for _ in range(200)]
    assert 180 <= sum(low <= 0.6 <= high for low, high in intervals) <= 198


def test_pairing_shows_a_small_steady_loss_that_each_interval_alone_would_hide():
    old = list(documents(random.Random(0), 20, 0.6))
    new = [Scores({"A": one.spans + Counts(fp=1)}) for one in old]
    assert estimates(new)[SPANS].interval.high > estimates(old)[SPANS].counts.f1
    assert differences(new, old)[OVERALL].is_worse and differences(old, new)[OVERALL].is_better
    assert not differences(old, old)[OVERALL].is_worse


def test_a_type_in_too_few_documents_has_counts_but_no_interval():
    rare = Scores({"A": Counts(tp=1)}, {"R": Counts(tp=1, fn=1)})
    found = estimates([rare] * 4 + [Scores({"A": Counts(fp=1)})])
    assert found[Row("relations", "R")].interval is found[RELATIONS].interval is None
    assert found[SPANS].interval and found[OVERALL].counts == Counts(8, 1, 4)
    assert estimates([])[OVERALL].interval is None
