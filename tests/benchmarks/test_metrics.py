"""The shared tasks' scores, against figures worked out by hand."""

import pytest

from benchmarks.models import metrics
from mlcore.annotations import Equivalence, Relation
from mlcore.schema import RelationType, Schema
from tests.mlcore.marked_text import SCHEMA, marked, span

TEXT = "{Material a} {Material b} {Material c} {Material d}"
TASK_7 = Schema(relations=(RelationType(name="USE"), RelationType(name="LIKE", symmetric=True)))


def linked(*links):
    relations = (
        Relation(id=f"R{number}", type=name, source=f"T{source}", target=f"T{target}")
        for number, (name, source, target) in enumerate(links)
    )
    return marked(TEXT, *relations)


def test_task_7_takes_the_harmonic_mean_of_macro_precision_and_recall():
    gold = linked(("USE", 1, 2), ("USE", 2, 3), ("USE", 3, 4), ("LIKE", 1, 4))
    predicted = linked(("USE", 1, 2), ("LIKE", 2, 3), ("LIKE", 3, 4), ("LIKE", 1, 4))
    # Both macro means are 2/3, where the mean of the F1s is 1/2.
    found = metrics.task7_classification([(gold, predicted.items)], TASK_7)
    assert found == pytest.approx(200 / 3)


def test_task_7_extraction_needs_the_direction_but_not_the_type():
    gold = linked(("USE", 1, 2), ("USE", 4, 3))
    predicted = linked(("LIKE", 2, 1), ("USE", 3, 4))
    assert metrics.task7_extraction([(gold, predicted.items)], TASK_7) == 50


def test_scienceie_reads_two_members_of_a_set_in_either_order():
    gold = marked(TEXT, Equivalence(id="*1", type="Same", members=("T1", "T2", "T3")))
    predicted = marked(TEXT, Equivalence(id="*1", type="Same", members=("T2", "T1")))
    assert metrics.scienceie([(gold, predicted.items)], SCHEMA).relations.f1 == 1


def test_calibration_error_is_the_gap_between_confidence_and_precision():
    gold = marked(TEXT)
    predicted = [span(n, "Material", 2 * n, 2 * n + 1, confidence=0.8) for n in range(4)]
    predicted.append(span(5, "Task", 0, 1, confidence=0.7))
    error = metrics.calibration_error([(gold, predicted)], SCHEMA, links=False)
    assert error == pytest.approx(100 * (4 * 0.2 + 0.7) / 5)
