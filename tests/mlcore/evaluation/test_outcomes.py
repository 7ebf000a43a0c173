from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore.annotations import Relation, Span
from mlcore.documents import Document
from mlcore.evaluation.outcomes import matches
from mlcore.evaluation.scoring import Counts, score
from mlcore.schema import Schema

TEXT = "x" * 40


def spans(*marks):
    return tuple(
        Span(id=f"T{n}", type=name, fragments=((start, end),))
        for n, (name, start, end) in enumerate(marks)
    )


def kinds(gold, predicted, complete_for=None, links=False):
    found = matches(Document("d", TEXT, gold, complete_for), predicted, Schema())
    return [match.kind for match in found if match.place.is_link == links]


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ([("A", 2, 8)], ["right"]),
        ([("B", 2, 8)], ["label"]),
        ([("A", 4, 9)], ["boundary"]),
        ([("B", 0, 3)], ["both"]),
        ([("A", 8, 12)], ["missed", "spurious"]),
        ([("A", 2, 3), ("A", 4, 8)], ["spurious", "boundary"]),
        ([("A", 2, 8), ("B", 2, 8)], ["right", "spurious"]),
    ],
)
def test_each_error_of_a_span_has_its_kind(predicted, expected):
    assert kinds(spans(("A", 2, 8)), spans(*predicted)) == expected


def test_a_link_is_judged_by_its_direction_and_both_its_ends():
    def linked(second, source="T0", target="T1"):
        link = Relation(id="R", type="R", source=source, target=target)
        return (*spans(("A", 0, 4), second), link)

    gold = linked(("A", 10, 14))
    assert kinds(gold, linked(("A", 10, 14), "T1", "T0"), links=True) == ["label"]
    assert kinds(gold, linked(("A", 10, 12)), links=True) == ["boundary"]
    assert kinds(gold, linked(("A", 20, 24)), links=True) == ["missed", "spurious"]


def test_partial_gold_is_silent_on_what_it_does_not_mark():
    assert kinds(spans(("A", 2, 8)), spans(("A", 12, 18)), frozenset()) == ["missed"]


marks = st.lists(
    st.tuples(st.sampled_from("AB"), st.integers(0, 30), st.integers(0, 6)).map(
        lambda mark: (mark[0], mark[1], mark[1] + mark[2])
    ),
    max_size=8,
).map(lambda found: spans(*found))


@given(marks, marks, st.sampled_from([None, frozenset("A")]))
def test_the_errors_add_up_to_the_scores(gold, predicted, complete_for):
    found = Counter(kinds(gold, predicted, complete_for))
    paired = found["label"] + found["boundary"] + found["both"]
    scores = score([(Document("d", TEXT, gold, complete_for), predicted)], Schema())
    assert scores.spans == Counts(
        found["right"], found["spurious"] + paired, found["missed"] + paired
    )
