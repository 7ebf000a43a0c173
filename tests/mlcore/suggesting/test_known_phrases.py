import re

from hypothesis import given
from hypothesis import strategies as st

from mlcore.suggesting.known_phrases import Labelled, labelled_matches, term_index, term_matches
from tests.mlcore.marked_text import marked

phrases = st.lists(st.sampled_from(["alpha", "alphas", "gamma", "élans"]), min_size=1, max_size=3)


def found(text, *terms):
    return [
        text[m.start : m.end] for m in term_matches(text, term_index(dict.fromkeys(terms, "T")))
    ]


@given(st.lists(phrases.map(" ".join), unique=True), st.lists(phrases.map(" ".join)).map(" ".join))
def test_the_index_finds_what_a_search_for_each_term_finds(terms, text):
    expected = [term for term in terms for _ in re.finditer(rf"(?=\b{term}\b)", text)]
    assert sorted(found(text, *terms)) == sorted(expected)


def test_case_counts_only_in_short_terms_and_spacing_never():
    assert found("As and as, ZINC\n oxide", "As", "zinc oxide") == ["As", "ZINC\n oxide"]
    assert found("氧化锌薄膜", "氧化锌") == ["氧化锌"]


def test_confidence_grows_with_use_and_a_longer_span_says_nothing_against_a_phrase():
    sources = ["{Metal copper}", "{Metal copper} and {Metal copper wire}", "{Metal copper}"]
    labelled = Labelled.of([marked(source) for source in sources])
    assert list(labelled_matches("Copper.", [labelled])) == [(0, 6, "Metal", 0.75)]
