import pytest

from mlcore.annotations import Event, Note, Relation, Span
from mlcore.documents import Document
from mlcore.formats import BadFilesError, read_corpus, write_corpus
from mlcore.formats.brat import write_annotations
from mlcore.formats.losses import Losses

TEXT = "Cu and Ni films melt. Copper flows."
EVERY_KIND = """\
T1\tMaterial 0 2;10 15\tCu films
TR2a\tMaterial 7 15\tNi films
T3\tMelting 16 20\tmelt
T4\tMaterial 22 28\tCopper
E1\tMelting:T3 Theme:T1 Theme2:TR2a
E2\tMelting:T3
R1\tCauses Cause:E1 Effect:T4
*\tSame T1 T4 TR2a
A1\tNegated E1
M2\tCertainty E2 very likely
N1\tReference T4 Wiki:Q753:b\tcopper (element)
#1\tAnnotatorNotes R1\tIs it\tso?
"""


def edges(corpus):
    return [item.fragments for item in corpus.documents[0].items if isinstance(item, Span)]


def test_every_kind_of_line_comes_back_as_it_was(read):
    (document,) = read({"a.txt": TEXT, "a.ann": EVERY_KIND}).documents
    assert write_annotations(document, Losses()) == EVERY_KIND


def test_a_missing_ann_is_unannotated_and_an_empty_one_is_nothing_to_mark(read):
    documents = read({"a.txt": "A.", "b.txt": "B.", "b.ann": ""}).documents
    assert [document.items for document in documents] == [None, ()]


def test_a1_and_a2_are_read_together(read):
    corpus = read({"a.txt": TEXT, "a.a1": "T1\tM 0 2\tCu\n", "a.a2": "A1\tPure T1\n"})
    assert [item.id for item in corpus.documents[0].items] == ["T1", "A1"]


@pytest.mark.parametrize(
    ("text", "offsets", "expected", "remark"),
    [
        ("Zinc melts.\r\nIron rusts.", "13 17", (13, 17), None),
        ("Zinc melts.\r\nIron rusts.", "12 16", (13, 17), "CRLF as one"),
        ("Zinc\nmelts.\nIron rusts.", "14 18", (12, 16), "two characters"),
        ("\ufeffIron rusts.", "0 4", (0, 4), None),
        ("\ufeffIron rusts.", "1 5", (0, 4), "byte order mark"),
        ("𝛼𝛼 Iron rusts.", "5 9", (3, 7), "UTF-16"),
        ("25 °C µ Iron rusts.", "10 14", (8, 12), "UTF-8"),
    ],
)
def test_the_quoted_text_decides_how_offsets_count(read, tmp_path, text, offsets, expected, remark):
    corpus = read({"a.txt": text, "a.ann": f"T1\tMetal {offsets}\tIron\n"})
    assert edges(corpus) == [(expected,)]
    write_corpus(corpus.documents, corpus.schema, tmp_path / "out", "brat")
    assert (tmp_path / "out/a.txt").read_bytes() == text.removeprefix("\ufeff").encode()
    assert corpus.documents[0].text == text.removeprefix("\ufeff")
    assert [remark in problem.message for problem in corpus.problems] == ([True] if remark else [])


@pytest.mark.parametrize(
    "annotations",
    [
        "\ufeffT1\tM 0 2\tCu\r\n\r\nT2\tM 7 9\tNi\r\n",
        "T1\tM 0 2\tCu \t\rT2\tM 7 9\tNi",
        "T1 M 0 2 Cu\n  T2  M  7 9\n",
        "T1\tM 0 2\tCu\nT2\tM 7 9\tNi\n".encode("utf-16"),
    ],
)
def test_an_ann_as_people_save_it_reads_the_same(read, annotations):
    assert edges(read({"A.TXT": TEXT, "a.Ann": annotations})) == [((0, 2),), ((7, 9),)]


@pytest.mark.parametrize(
    "text", ["5\xa0mg\xa0\xa0NaCl", "thin  film", "25 °C", "x ~{abcd~} y", "25\xad50uL ™"]
)
def test_utf8_text_is_never_changed(read, text):
    assert read({"a.txt": text}).documents[0].text == text


def test_offsets_after_a_joined_emoji_and_a_combining_accent_slice_their_words(read, said):
    corpus = read({"a.txt": "👩‍🔬 cafe\u0301 Iron", "a.ann": "T1\tM 10 14\tIron"})
    assert (said(corpus.documents[0]), corpus.problems) == ([("M", "Iron")], [])


def test_windows_text_is_decoded(read):
    text = "The film was “annealed” at 250 °C – then 5 µl of acid was added to the café’s beaker."
    assert read({"a.txt": text.encode("cp1252")}).documents[0].text == text


def test_the_tail_of_a_broken_line_is_named_and_the_rest_arrives(read):
    corpus = read(
        {
            "a.txt": "laser\nablation of Cu",
            "a.ann": "T1\tP 0 14\tlaser\nablation\n"
            "#1\tAnnotatorNotes T1\tSee\nthe figure\nT2\tM 18 20\tCu",
        }
    )
    assert edges(corpus) == [((0, 14),), ((18, 20),)]
    assert corpus.documents[0].items[1].text == "See the figure"
    assert [(problem.line, problem.error) for problem in corpus.problems] == [
        (2, False),
        (4, False),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tM 7 9\tZn", "quotes “Zn”, but the text has “Ni”"),
        ("T2\tM 7 900\tNi", "outside the text"),
        ("T2\tM 9 7", "reversed"),
        ("T2\tThin film 7 9\tNi", "no space in the type"),
        ("T2\tM seven 9\tNi", "Expected a line like"),
        ("T1\tM 7 9\tNi", "already used on line 1"),
        ("R1\tIs Arg1:T1 Arg2:T9", "T9, which is not defined"),
        ("E1\tMelt:E1", "wrong kind"),
        ("what is this", "not an annotation"),
    ],
)
def test_a_bad_line_is_refused_with_its_file_and_number(read, line, cause):
    files = {"good.txt": "Fine.", "sub/a.txt": TEXT, "sub/a.ann": f"T1\tM 0 2\tCu\n{line}\n"}
    with pytest.raises(BadFilesError, match=rf"^sub/a\.ann, line 2: .*{cause}"):
        read(files)
    assert [document.name for document in read(files, skip_bad=True).documents] == ["good"]


def test_a_span_over_a_line_break_is_written_as_trimmed_fragments():
    span = Span(id="T1", type="P", fragments=((0, 15),))
    assert (
        write_annotations(Document("a", "laser\r\nablation", (span,)), Losses())
        == "T1\tP 0 5;7 15\tlaser ablation\n"
    )


def test_editor_ids_get_numbers_that_imported_ones_do_not_hold():
    losses = Losses()
    items = [
        Span(id="x9f", type="M", fragments=((7, 9),)),
        Span(id="T1", type="M", fragments=((0, 2),)),
        Relation(id="s12", type="Is", source="x9f", target="T1"),
        Event(id="T7", type="M", trigger="x9f"),
        Note(id="n", type="AnnotatorNotes", target="s12", text="two\nlines"),
    ]
    assert write_annotations(Document("a", TEXT, items), losses).splitlines() == [
        "T2\tM 7 9\tNi",
        "T1\tM 0 2\tCu",
        "R1\tIs Arg1:T2 Arg2:T1",
        "E1\tM:T2",
        "#1\tAnnotatorNotes R1\ttwo lines",
    ]
    assert losses.counts.total() == 1


def test_wet_lab_comes_back_whole(corpora, tmp_path):
    corpus = read_corpus([corpora / "wet-lab/train", corpora / "wet-lab/dev"])
    assert len(corpus.documents) == 497
    assert [(problem.file, problem.line) for problem in corpus.problems] == [
        ("protocol_352.ann", 97)
    ]
    (protocol,) = (document for document in corpus.documents if document.name == "protocol_94")
    assert "T80" in {item.id for item in protocol.items}
    write_corpus(corpus.documents, corpus.schema, tmp_path / "out.zip", "brat")
    assert set(read_corpus([tmp_path / "out.zip"]).documents) == set(corpus.documents)
