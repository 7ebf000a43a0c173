import pytest

from mlcore.annotations import Relation, Span
from mlcore.documents import Document
from mlcore.formats import BadFilesError
from mlcore.formats.corpus import Losses
from mlcore.formats.iob import write_iob


def written(text, *fragments, losses=None):
    spans = [Span(id=f"T{i}", type="M", fragments=f) for i, f in enumerate(fragments)]
    lines = write_iob(Document("a", text, tuple(spans)), Losses() if losses is None else losses)
    assert lines.startswith("-DOCSTART-\tO\n\n")
    return (
        lines.removeprefix("-DOCSTART-\tO\n\n").replace("\t", "/").replace("\n\n", " |\n").split()
    )


def phrases(document):
    return [(span.type, span.quote(document.text)) for span in document.items]


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("(ZnO) grows", (1, 4), "(/O ZnO/B-M )/O grows/O |"),
        ("TiO2coated glass", (0, 4), "TiO2/B-M coated/O glass/O |"),
        ("E. Coli grows. It dies", (0, 7), "E/B-M ./I-M Coli/I-M grows/O ./O | It/O dies/O |"),
        ("5\xa0mg\xa0\xa0NaCl", (6, 10), "5/O mg/O NaCl/B-M |"),
        ("See Fig. A, 0.5 e\u0301", (16, 18), "See/O Fig/O ./O A/O ,/O 0.5/O e\u0301/B-M |"),
    ],
)
def test_tokens_split_at_span_edges_and_sentences_never_split_a_span(text, span, expected):
    assert written(text, (span,)) == expected.split()


def test_what_the_format_cannot_hold_is_counted():
    losses = Losses()
    tags = written("Cu and Ni films", ((0, 2), (10, 15)), ((7, 9),), ((7, 15),), losses=losses)
    assert tags == ["Cu/O", "and/O", "Ni/B-M", "films/I-M", "|"]
    write_iob(Document("a", "", (Relation(id="R1", type="Is", source="a", target="b"),)), losses)
    assert losses == {"discontinuous spans": 1, "nested or overlapping spans": 1, "relations": 1}


@pytest.mark.parametrize(
    "content",
    [
        "Cu\tB-M\nNi\tB-M\n\xa0\tI-M\nfilm\tI-M\nmelts\tB-P\n",
        "-DOCSTART- -X- -X- O\n\n"
        "Cu NN I-NP I-M\nNi NN I-NP B-M\nfilm NN I-NP I-M\nmelts VB I-VP I-P",
        "Cu S-M\r\nNi B-M\r\nfilm E-M\r\nmelts S-P\r\n",
        "# a comment\ntoken\ttag\nCu\tu-M\nNi\tb-M \nfilm\tl-M\t\nmelts\tu-P\n\n\n",
    ],
)
@pytest.mark.parametrize("name", ["a.iob", "a.txt", "a"])
def test_each_tag_scheme_and_layout_is_recognised(read, name, content):
    (document,) = read({name: content}).documents
    assert phrases(document) == [("M", "Cu"), ("M", "Ni film"), ("P", "melts")]


@pytest.mark.parametrize("ending", ["", "\n", "\n\n\n"])
def test_the_last_sentence_arrives_however_the_file_ends(read, ending):
    (document,) = read({"a.conll": "\n\n".join(["Cu I-M"] * 501) + ending}).documents
    assert len(document.text.splitlines()) == len(document.items) == 501


@pytest.mark.parametrize(
    "prose", ["Blood of type O", "Mice make B-cells", "We used E-beam\nand L-arginine\n"]
)
def test_prose_that_ends_like_a_tag_stays_text(read, prose):
    assert read({"a.txt": prose}).documents == [Document("a", prose)]


def test_a_line_without_a_tag_is_named(read):
    with pytest.raises(BadFilesError, match=r"^a\.iob, line 2: "):
        read({"a.iob": "Cu\tB-M\nmelts\n"})


@pytest.mark.parametrize("first", ["Zinc\tB", "Zinc\tB-Thin film"])
def test_a_first_token_with_a_faulty_tag_is_not_taken_for_a_heading(read, first):
    with pytest.raises(BadFilesError, match=r"^a\.iob, line 1: "):
        read({"a.iob": f"{first}\nmelts\tO\n"})


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("1\tZinc\tB-M\n2\tmelts\tO\n\n1\t5\tO\n", "Zinc melts\n5\n"),
        ("1 CD O\n2 CD O\nmelt VB O\n", "1 2 melt\n"),
    ],
)
def test_a_column_of_token_numbers_is_not_the_text(read, content, text):
    assert read({"a.iob": content}).documents[0].text == text
