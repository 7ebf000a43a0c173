from dataclasses import replace

import pytest

from mlcore.annotations import with_ids
from mlcore.errors import UserError
from mlcore.training.fingerprint import fingerprint
from mlcore.training.holdout import held_out_keys, is_held_out, text_key
from tests.mlcore.marked_text import SCHEMA, toy_corpus

TEXTS = [f"Sample {number} was annealed." for number in range(1000)]


def test_about_a_fifth_is_held_out_and_stays_so_as_gold_grows():
    early, late = held_out_keys(TEXTS[:50]), held_out_keys(TEXTS)
    assert 160 < len(late) < 240
    assert early == late & set(map(text_key, TEXTS[:50]))


@pytest.mark.parametrize("held_out", [True, False])
def test_some_are_held_out_and_never_all(held_out):
    texts = [text for text in TEXTS if is_held_out(text) == held_out][:10]
    assert len(held_out_keys(texts)) == 1


def test_copies_that_differ_in_white_space_stay_together():
    assert text_key("\ufeffZinc melts.\r\nIron rusts.\r\n") == text_key("Zinc melts.\nIron rusts.")


def test_copies_of_one_text_are_not_enough():
    with pytest.raises(UserError, match="two different texts"):
        held_out_keys(["Zinc."] * 10 + [""])


def test_the_fingerprint_changes_with_the_gold_but_not_with_ids_names_or_order():
    first, *rest = toy_corpus()
    renamed = tuple(with_ids(item, lambda old: old + "x") for item in first.items)
    original = fingerprint([first, *rest], SCHEMA)
    assert fingerprint([*rest, replace(first, name="other", items=renamed)], SCHEMA) == original
    for change in ({"items": first.items[:-1]}, {"complete_for": frozenset()}):
        assert fingerprint([replace(first, **change), *rest], SCHEMA) != original
