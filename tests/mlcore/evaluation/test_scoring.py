import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

from mlcore.annotations import Equivalence, Event, Relation, Span, with_ids
from mlcore.diff import Value, diff
from mlcore.documents import Document
from mlcore.evaluation.scoring import Counts, Scores, score
from mlcore.schema import RelationType, Schema
from tests.mlcore.marked_text import SCHEMA, marked, span, toy_document

THREE = "{Material a} {Material b} {Material c}"


def relation(name, source, target):
    return Relation(id=f"R{source}{target}", type=name, source=f"T{source}", target=f"T{target}")


def same(*numbers):
    return Equivalence(id=f"*{numbers[0]}", type="Same", members=tuple(f"T{n}" for n in numbers))


def scored(gold, predicted, schema=SCHEMA):
    return score([(gold, predicted.items)], schema)


def test_counts_give_precision_recall_and_f1():
    counts = Counts(tp=3, fp=1, fn=3)
    assert (counts.precision, counts.recall, counts.f1, counts.support) == (0.75, 0.5, 0.6, 6)
    assert (Counts().precision, Counts().recall, Counts().f1) == (0, 0, 0)


def test_ids_and_order_play_no_part():
    gold = toy_document("lithium", "Li", "wax")
    predicted = [with_ids(item, lambda old: old + "x") for item in reversed(gold.items)]
    scores = score([(gold, predicted)], SCHEMA)
    assert scores.spans == Counts(tp=8)
    assert scores.relation_types == {"Kind-of": Counts(1), "Same": Counts(1), "Theme": Counts(2)}
    assert scores.overall == Counts(tp=12)
    assert msgspec.json.decode(msgspec.json.encode(scores), type=Scores) == scores


def test_a_span_needs_its_exact_offsets_and_type():
    gold = marked("{Material thin film} of {Material zinc} on {Material glass}")
    predicted = marked("thin {Material film} of {Task zinc} on {Material glass}")
    assert scored(gold, predicted).span_types == {
        "Material": Counts(tp=1, fp=1, fn=2),
        "Task": Counts(fp=1),
    }


def test_a_repeated_prediction_counts_once():
    assert scored(marked("{Task a}"), marked("{Task {Task a}}")).spans == Counts(tp=1)


def test_a_span_written_as_fragments_around_a_line_break_is_the_same_span():
    gold = Document("a", "laser\r\nablation", (span(1, "Task", 0, 15),))
    predicted = Span(id="T1", type="Task", fragments=((7, 15), (0, 5)))
    assert score([(gold, [predicted])], SCHEMA).spans == Counts(tp=1)
    assert score([(replace(gold, text="laser, ablation"), [predicted])], SCHEMA).spans.tp == 0


@pytest.mark.parametrize(
    ("symmetric", "expected"), [(True, Counts(tp=1)), (False, Counts(fp=1, fn=1))]
)
def test_direction_matters_unless_the_type_is_symmetric(symmetric, expected):
    schema = Schema(relations=(RelationType(name="Near", symmetric=symmetric),))
    gold, predicted = marked(THREE, relation("Near", 1, 2)), marked(THREE, relation("Near", 2, 1))
    assert scored(gold, predicted, schema).relations == expected


def test_equivalence_sets_that_share_a_member_are_one_set():
    gold, predicted = marked(THREE, same(1, 2, 3)), marked(THREE, same(3, 2), same(1, 2))
    assert scored(gold, predicted).relations == Counts(tp=3)


def test_a_role_may_point_to_another_event():
    events = (
        Event(id="E1", type="Heat", trigger="T1", arguments=(("Theme", "E2"),)),
        Event(id="E2", type="Heat", trigger="T2"),
    )
    gold, predicted = marked("{Heat a} {Heat b}", *events), marked("{Heat a} {Heat b}")
    assert scored(gold, predicted).relation_types == {"Theme": Counts(fn=1)}


def test_a_prediction_is_not_wrong_where_the_gold_is_incomplete_for_its_type():
    gold = marked("{Task a} {Task b} c d", complete_for=frozenset({"Material"}))
    predicted = marked("{Task a} b {Task c} {Material d}", relation("Kind-of", 1, 2))
    assert scored(gold, predicted) == Scores({"Material": Counts(fp=1), "Task": Counts(1, 0, 1)})


def test_an_unannotated_document_is_not_scored_but_an_empty_one_is():
    predicted = marked("{Task a}")
    assert scored(Document("a", "a"), predicted).overall == Counts()
    assert scored(Document("a", "a", ()), predicted).overall == Counts(fp=1)


def test_the_diff_meets_two_types_at_their_one_position():
    left, right = marked("{Task a} {Task b}"), marked("{Material a} {Task b}")
    disputed, agreed = diff(left.text, left.items, right.items, SCHEMA)
    assert disputed.position == (((0, 1),),)
    assert (disputed.only_left, disputed.only_right) == ({Value("Task")}, {Value("Material")})
    assert agreed.agreed == {Value("Task")}


def test_the_modules_for_the_web_process_import_nothing_heavy():
    code = (
        "import sys, mlcore.evaluation.scoring, mlcore.saved.manifest;"
        "import mlcore.training.holdout, mlcore.training.fingerprint;"
        "print(sorted({'numpy', 'spacy', 'torch'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
