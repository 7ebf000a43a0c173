import pytest

from mlcore.annotations import Relation, Span
from mlcore.documents import Document
from mlcore.formats import BadFilesError, read_corpus, write_corpus
from mlcore.formats.iob import write_iob
from mlcore.formats.losses import Losses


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
    losses = Losses((listed := []).append)
    tags = written("Cu and Ni films", ((0, 2), (10, 15)), ((7, 9),), ((7, 15),), losses=losses)
    assert tags == ["Cu/O", "and/O", "Ni/B-M", "films/I-M", "|"]
    write_iob(Document("a", "", (Relation(id="R1", type="Is", source="a", target="b"),)), losses)
    assert losses.counts == {
        "discontinuous spans": 1,
        "nested or overlapping spans": 1,
        "relations": 1,
    }
    assert listed[0] == "a: M “Cu films” 0-2;10-15 (discontinuous spans)"


@pytest.mark.parametrize(
    "content",
    [
        "Cu\tB-M\nNi\tB-M\n\xa0\tI-M\nfilm\tI-M\nmelts\tB-P\n",
        "-DOCSTART- -X- -X- O\n\n"
        "Cu NN I-NP I-M\nNi NN I-NP B-M\nfilm NN I-NP I-M\nmelts VB I-VP I-P",
        "Cu S-M\r\nNi B-M\r\nfilm E-M\r\nmelts S-P\r\n",
        "# a comment\ntoken\ttag\nCu\tu-M\nNi\tb-M \nfilm\tl-M\t\nmelts\tu-P\n\n\n",
        "word,tag\nCu,B-M\nNi,B-M\nfilm,I-M\n,\nmelts,B-P\n",
        '"Cu";"NN";"B-M"\n"Ni";"NN";"B-M"\n"film";"NN";"I-M"\n"melts";"VB";"B-P"\n',
        "Cu, B-M\nNi, B-M\nfilm, I-M\nmelts, B-P\n",
        "B-M\tCu\nB-M\tNi\nI-M\tfilm\nB-P\tmelts\n",
        "Cu B-M NN 0.9\nNi B-M NN 0.8\nfilm I-M NN 1\nmelts B-P VB 1\n",
        "1\tCu\tB-M\tO\n2\tNi\tB-M\tO\n3\tfilm\tI-M\tO\n4\tmelts\tO\tB-P\n",
        "Cu\tB-P\tB-M\nNi\tB-M\tB-M\nfilm\tI-M\tI-M\nmelts\tB-P\tB-P\n",
        "pos|tag|token\nNN|S-M|Cu\nNN|B-M|Ni\nNN|E-M|film\nVB|S-P|melts\n",
    ],
)
@pytest.mark.parametrize("name", ["a.iob", "a.txt", "a", "a.csv", "a.ner2"])
def test_each_tag_scheme_and_layout_is_recognised(read, name, content):
    (document,) = read({name: content}).documents
    assert phrases(document) == [("M", "Cu"), ("M", "Ni film"), ("P", "melts")]


@pytest.mark.parametrize("ending", ["", "\n", "\n\n\n"])
def test_the_last_sentence_arrives_however_the_file_ends(read, ending):
    (document,) = read({"a.conll": "\n\n".join(["Cu I-M"] * 501) + ending}).documents
    assert len(document.text.splitlines()) == len(document.items) == 501


@pytest.mark.parametrize(
    "prose",
    [
        "Blood of type O",
        "Mice make B-cells",
        "Our donors\nGroup\tO\n",
        "We used E-beam\nand L-arginine\n",
    ],
)
def test_prose_that_ends_like_a_tag_stays_text(read, prose):
    assert read({"a.txt": prose}).documents == [Document("a", prose)]


def test_a_line_without_a_tag_is_named(read):
    with pytest.raises(BadFilesError, match=r"^a\.iob, line 2: "):
        read({"a.iob": "Cu\tB-M\nmelts\n"})


@pytest.mark.parametrize("first", ["Zinc\tB", "Zinc\tB-"])
def test_a_first_token_with_a_faulty_tag_is_not_taken_for_a_heading(read, first):
    with pytest.raises(BadFilesError, match=r"^a\.iob, line 1: "):
        read({"a.iob": f"{first}\nmelts\tB-P\n"})


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("1\tZinc\tB-M\n2\tmelts\tO\n\n1\t5\tO\n", "Zinc melts\n5\n"),
        ("1 CD O\n2 CD O\nmelt VB O\n", "1 2 melt\n"),
        ('Sentence #,Word,Tag\nSentence: 1,Zinc,B-M\n,",",O\nSentence: 2,5,O\n', "Zinc ,\n5\n"),
        ("7,Zinc,B-M\n7,melts,O\n7,,,O\n8,5,O\n", "Zinc melts ,\n5\n"),
        ('"\tO\nZinc\tB-M\n"\tO\n#\tO\n', '" Zinc " #\n'),
        ('"\t"\tO\nZinc\tNN\tB-M\n', '" Zinc\n'),
        ('""""\tO\nZinc\tB-M\n', '" Zinc\n'),
        ("-DOCSTART- O\n\ndocstart O\nZinc B-M\n", "docstart Zinc\n"),
    ],
)
def test_numbering_and_quoting_are_not_the_text(read, content, text):
    assert read({"a.iob": content}).documents[0].text == text


def test_tags_with_no_type_mark_entities(read):
    (document,) = read({"a.tsv": "Ni\tB\nfilm\tI\nmelts\tO\n"}).documents
    assert phrases(document) == [("Entity", "Ni film")]


def test_iob_keeps_its_tokens_and_sentences_through_jsonl(read, tmp_path):
    content = "-DOCSTART-\tO\n\nU.S.\tB-L\nX-ray\tO\n.\tO\nIt's\tO\n\nand\tO\n\n"
    corpus = read({"a.iob": content})
    write_corpus(corpus.documents, corpus.schema, tmp_path / "a.jsonl", "jsonl")
    (document,) = read_corpus([tmp_path / "a.jsonl"]).documents
    assert (write_iob(document, Losses()), document.spans_only) == (content, True)


def test_bioes_with_a_column_for_each_type_holds_nested_spans():
    spans = (
        Span(id="a", type="P", fragments=((0, 15),)),
        Span(id="b", type="M", fragments=((0, 2),)),
    )
    lines = write_iob(Document("a", "Ni film etching", spans), Losses(), bioes=True, columns="MP")
    assert lines.splitlines()[2:5] == ["Ni\tS-M\tB-P", "film\tO\tI-P", "etching\tO\tE-P"]


@pytest.mark.parametrize(
    "content",
    [
        "B-M\t0\t4\tZinc\nO\t5\t10\tmelts\n\nB-M\t11\t14\tTin\nO\t15\t20\tcries\n",
        "0 4 Zinc B-M\n5 10 melts O\n\n11 14 Tin B-M\n15 20 cries O\n",
        "P7-a\tZinc\tB-M\nP7-a\tmelts\tO\nP7-b\tTin\tB-M\nP7-b\tcries\tO\n",
        "Zinc|B-M melts|O\nTin|B-M cries|O\n",
        "-DOCSTART- -X- O O\n\nZinc|NN|B-M melts|VB|O\r\nTin|NN|B-M cries|VB|O",
        "Zinc/B-M melts/O\nTin/B-M cries/O\n",
    ],
)
def test_offsets_ids_and_whole_sentences_on_a_line_give_the_same_tokens(read, content):
    (document,) = read({"a.txt": content}).documents
    assert document.text == "Zinc melts\nTin cries\n"
    assert phrases(document) == [("M", "Zinc"), ("M", "Tin")]


def test_a_column_of_file_names_starts_documents(read):
    content = "a.txt 1 Zinc B-M\na.txt 2 melts O\nb.txt 1 Tin B-M\nb.txt 2 cries O\n"
    assert [d.text for d in read({"a.iob": content}).documents] == ["Zinc melts\n", "Tin cries\n"]


def test_a_sentence_with_an_untagged_token_is_named_by_its_own_line(read):
    with pytest.raises(BadFilesError, match=r"^a\.iob, line 3: "):
        read({"a.iob": "Zinc|B-M melts|O\nTin|B-M cries|O\nIron|B-M rusts\n"})


@pytest.mark.parametrize(
    "content",
    [
        "Ada\tPER\nKing\tPER\nRome\tLOC\nleft\tO\nus\tO\n",
        "# comment\nAda NNP PER\nKing NNP PER\nRome NNP LOC\nleft VBD O\nus PRP O\n",
        "# comment\nAda PER\nKing PER\nRome LOC\nleft O\nus O\n",
        "word,tag\nAda,PER\nKing,PER\nRome,LOC\nleft,O\nus,O\n",
        "Names\ntag, word\nPER, Ada\nPER, King\nLOC, Rome\nO, left\nO, us\n",
        "Ada/PER King/PER Rome/LOC left/O us/O\n",
    ],
)
@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.tsv"])
def test_neighbours_with_one_bare_type_are_one_span(read, name, content):
    corpus = read({name: content})
    assert corpus.documents[0].text == "Ada King Rome left us\n"
    assert phrases(corpus.documents[0]) == [("PER", "Ada King"), ("LOC", "Rome")]
    assert "no B- or I-" in corpus.remarks()[0]


def test_a_bare_type_among_prefixed_tags_is_a_slip(read):
    with pytest.raises(BadFilesError, match=r"^a\.iob, line 3: "):
        read({"a.iob": "Ada\tB-PER\nleft\tO\nRome\tLOC\n.\tO\n"})


@pytest.mark.parametrize(
    "prose", ["The/DT zinc/NN melts/VBZ\nIt/PRP cools/VBZ\n", "Blood types\nGroup O\nGroup AB\n"]
)
def test_other_words_at_the_ends_of_lines_are_no_bare_types(read, prose):
    assert read({"a.txt": prose}).documents == [Document("a", prose)]


@pytest.mark.parametrize("gap", ["", ",,", "  "])
def test_an_empty_row_cuts_no_span_within_one_sentence_id(read, gap):
    rows = ["1,Zinc,B-M", gap, "1,oxide,I-M", "1,melts,O", gap, "1,Tin,B-M", gap, "2,Lead,I-M"]
    (document,) = read({"a.csv": "\n".join(["sentence,token,tag", *rows])}).documents
    assert document.text == "Zinc oxide melts\nTin\nLead\n"
    assert phrases(document) == [("M", "Zinc oxide"), ("M", "Tin"), ("M", "Lead")]
