from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from mlcore.agreement import Tally, cohens_kappa, krippendorffs_alpha, sides_of
from mlcore.annotations import Relation
from mlcore.evaluation.scoring import Counts
from tests.mlcore.marked_text import SCHEMA, marked

YES, NO = frozenset("y"), frozenset()


def test_kappa_of_a_worked_example():
    """They agree on 0.7 of the tokens, and would on 0.5 by chance: (0.7 - 0.5) / (1 - 0.5)."""
    counts = {(YES, YES): 20, (YES, NO): 5, (NO, YES): 10, (NO, NO): 15}
    assert cohens_kappa(counts) == pytest.approx(0.4)


def test_alpha_of_krippendorffs_example_with_four_observers_and_missing_data():
    """Example C of "Computing Krippendorff's Alpha-Reliability" (2011), which gives 0.743."""
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = Counter(tuple("".join(unit).replace(".", "")) for unit in zip(*observers, strict=True))
    assert krippendorffs_alpha(units) == pytest.approx(0.743, abs=0.0005)


@settings(deadline=None)
@given(st.lists(st.text("abc", min_size=2, max_size=4).map(tuple), min_size=1))
def test_kappa_and_alpha_are_those_of_scikit_learn_and_nltk(units):
    pairs = [unit[:2] for unit in units]
    assume(len({label for pair in pairs for label in pair}) > 1)
    kappa = cohen_kappa_score(*zip(*pairs, strict=True))
    assert cohens_kappa(Counter(pairs)) == pytest.approx(kappa, abs=1e-9)
    labels = ((who, n, label) for n, unit in enumerate(units) for who, label in enumerate(unit))
    alpha = AnnotationTask(labels).alpha()
    assert krippendorffs_alpha(Counter(units)) == pytest.approx(alpha, abs=1e-9)


def test_where_nothing_is_marked_neither_has_a_value():
    assert cohens_kappa({(NO, NO): 9}) is None
    assert krippendorffs_alpha({(NO, NO): 9}) is None and krippendorffs_alpha({}) is None


def test_a_token_has_the_type_of_each_span_that_touches_it():
    document = marked("We {Task make nano{Material tubes}}, fast")
    labels = sides_of([document], SCHEMA)[0].labels
    assert labels == [set(), {"Task"}, {"Task", "Material"}, set(), set()]


def test_a_span_overlaps_one_other_at_most_and_only_of_its_type():
    link = Relation(id="R1", type="Kind-of", source="T1", target="T2")
    first = marked("{Material tin}, {Material zinc oxide film}, {Task drying}", link)
    second = marked("{Material tin}, {Material zinc} {Material oxide film}, {Material drying}")
    tally = Tally()
    assert tally.add(*sides_of([first, second], SCHEMA)) == (6, 7)
    assert tally.counts == {
        "exact": {"Material": Counts(1, 3, 1), "Task": Counts(0, 0, 1)},
        "overlapping": {"Material": Counts(2, 2, 0), "Task": Counts(0, 0, 1)},
        "relations": {"Kind-of": Counts(0, 0, 1)},
    }
    assert sum(n for (a, b), n in tally.tokens.items() if a != b) == 1


def test_partial_gold_judges_only_the_types_that_it_is_complete_for():
    gold = marked("{Material tin} drying", complete_for=frozenset(["Material"]))
    tally = Tally()
    assert tally.add(*sides_of([marked("{Material tin} {Task drying}"), gold], SCHEMA)) == (0, 1)
    assert cohens_kappa(tally.tokens) == 1
