import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore.annotations import Span
from mlcore.errors import UserError
from mlcore.text_changes import MOST_CHANGES, TextChange

TEXTS = st.lists(st.sampled_from(["tin", "zinc", " ", " ", "\n", ".", "😀", "石"])).map("".join)


def moved(old, new, words):
    start = old.index(words)
    span = Span(id="T1", type="M", fragments=((start, start + len(words)),))
    change = TextChange(old, new)
    return change.entry(span).quote(new), change.touches(span)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("😀 Title.\nWe heat zinc oxyde slowly.", ("zinc oxyde", False)),
        ("We heat pure zinc oxyde films slowly.", ("zinc oxyde", False)),
        ("zinc oxyde", ("zinc oxyde", False)),
        ("We heat zinc oxide slowly.", ("zinc oxide", True)),
        ("We heat zinc (II) oxyde slowly.", ("zinc (II) oxyde", True)),
        ("We heat zinc slowly.", ("zinc", True)),
        ("We heat oxyde slowly.", ("oxyde", True)),
        ("We heat slowly.", ("", True)),
    ],
)
def test_a_span_follows_its_words_and_is_touched_only_if_they_change(new, expected):
    assert moved("We heat zinc oxyde slowly.", new, "zinc oxyde") == expected


def test_a_span_within_a_word_stays_there():
    assert moved("a nanotube", "one more nanotube", "tube") == ("tube", False)


@given(TEXTS.filter(bool), TEXTS, st.data())
def test_any_span_lands_within_any_new_text(old, new, data):
    start, end = sorted(data.draw(st.integers(0, len(old))) for _ in range(2))
    first, last = TextChange(old, new).fragment((start, end))
    assert 0 <= first <= last <= len(new)
    assert TextChange(old, old).fragment((start, end)) == (start, end)


def test_another_text_altogether_is_refused():
    with pytest.raises(UserError, match="new document"):
        TextChange("tin " * MOST_CHANGES, "zinc\n" * MOST_CHANGES)
