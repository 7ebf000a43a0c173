import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore.errors import UserError
from mlcore.splitting import parse_shares, split

TEXTS = [f"Text {number}." for number in range(200)]


def parts(texts, shares="80/10/10", seed=0):
    return split(texts, texts, parse_shares(shares), seed)


def test_the_shares_are_met_and_only_the_seed_changes_the_choice():
    assert [len(part) for part in parts(TEXTS).values()] == [160, 20, 20]
    assert set(parts(TEXTS[::-1], "0.8, 0.1, .1")["dev"]) == set(parts(TEXTS)["dev"])
    assert parts(TEXTS, seed=1)["dev"] != parts(TEXTS)["dev"]


def test_a_small_corpus_fills_each_part_that_has_a_share():
    assert [len(part) for part in parts(TEXTS[:4]).values()] == [2, 1, 1]
    assert list(parts(TEXTS, "90% 0% 10%")) == ["train", "test"]


@given(
    st.lists(st.sampled_from(TEXTS[:9]), min_size=1),
    st.sampled_from(["80/10/10", "0/50/50", "50/0/50", "1/99/0", "0/0/100"]),
    st.integers(0, 99),
)
def test_every_text_is_in_one_part_with_its_twins(texts, shares, seed):
    texts = [*texts, texts[0].replace(" ", "\r\n")]
    found = parts(texts, shares, seed).values()
    assert sorted(text for part in found for text in part) == sorted(texts)
    words = [{tuple(text.split()) for text in part} for part in found]
    assert sum(map(len, words)) == len(set().union(*words))


@pytest.mark.parametrize("typed", ["", "80/20", "80/10/20", "a/b/c", "nan/1/1"])
def test_shares_that_do_not_add_up_are_refused(typed):
    with pytest.raises(UserError, match="add up to 100"):
        parse_shares(typed)
