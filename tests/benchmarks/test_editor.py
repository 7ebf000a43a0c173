import pytest

from benchmarks.corpus import joined, relations_of, with_sets_as_chains
from benchmarks.editor.measuring import dropped_share, free_words
from benchmarks.table import table
from mlcore.annotations import Equivalence, Relation, Span, spans_of
from mlcore.documents import Document

ZINC = Document(
    "zinc",
    "Zinc is a metal that melts when other solids stay solid.\n",
    (
        Span(id="T1", type="Material", fragments=((0, 4),)),
        Span(id="T2", type="Material", fragments=((10, 15),)),
        Relation(id="R1", type="Hyponym-of", source="T1", target="T2"),
    ),
)


def test_joined_documents_keep_their_spans_and_relations_apart():
    both = joined("both", [ZINC, ZINC])
    spans = {span.id: span for span in spans_of(both.items)}
    assert [span.quote(both.text) for span in spans.values()] == ["Zinc", "metal"] * 2
    assert [spans[link.source].start for link in relations_of(both)] == [0, len(ZINC.text)]


def test_an_equivalence_set_becomes_a_chain_of_relations():
    chain = with_sets_as_chains([Equivalence(id="*1", type="Same", members=("a", "b", "c"))])
    assert [(link.source, link.target) for link in chain] == [("a", "b"), ("b", "c")]


def test_words_to_label_are_unmarked_and_occur_once():
    document = Document("zinc", ZINC.text + "We saw that melts flow.", ZINC.items)
    words = [document.text[start:end] for start, end, _ in free_words(document, 3)]
    assert words == ["when", "other", "solids"]


@pytest.mark.parametrize(("times", "share"), [([0, 16.6, 33.4, 50], 0), ([0, 16.7, 66.7], 0.5)])
def test_a_late_frame_counts_every_refresh_that_it_missed(times, share):
    assert dropped_share(times) == share


def test_the_ratio_is_against_the_better_peer_for_each_figure():
    results = {
        "glossator": {"open": 10, "edit": 10, "own": 7, "saves_per_s": 90},
        "one": {"open": 50, "edit": 90, "saves_per_s": 30},
        "two": {"open": 80, "edit": 19, "saves_per_s": 9},
    }
    lines = table(results, {"open": 5, "edit": 2, "saves_per_s": 2}).splitlines()[2:]
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines] == [
        ["open", "10", "50", "80", "5.00x", "5x, met"],
        ["edit", "10", "90", "19", "1.90x", "2x, missed"],
        ["own", "7", "", "", "", ""],
        ["saves_per_s", "90", "30", "9", "3.00x", "2x, met"],
    ]
