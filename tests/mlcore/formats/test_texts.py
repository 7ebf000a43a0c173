import pytest

from mlcore.errors import UserError
from mlcore.formats import BadFilesError, read_corpus, write_corpus

ZINC, IRON = 'Zinc melts, and "flows";\r\nit cools.', "Iron rusts in the wet café."
QUOTED = '"Zinc melts, and ""flows"";\r\nit cools."'


def rows(corpus):
    return [(d.name, d.text, d.meta) for d in corpus.documents]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"year,text\n2020,{QUOTED}\n2021,{IRON}\n"),
        ("a.csv", f"\ufeffyear;Text;\r\n2020;{QUOTED};\r\n;;\r\n2021;{IRON}"),
        ("a.csv", f"sep=|\nyear|text\n2020|{QUOTED}\n2021|{IRON}\n"),
        ("a.csv", f"Our papers,\n\nyear, text\n2020, {QUOTED}\n2021, {IRON}\n"),
        ("a.tsv", f"year\tfindings\n2020\t{QUOTED}\n2021\t{IRON}\n".encode("utf-16")),
    ],
)
def test_a_table_as_people_save_it_gives_its_texts_and_metadata(read, name, content):
    assert rows(read({name: content})) == [
        ("a-00001", ZINC, {"year": "2020"}),
        ("a-00002", IRON, {"year": "2021"}),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "text\nZinc melts, then flows.\nIron rusts, then flakes.",
        '"Zinc melts, then flows."\n"Iron rusts, then flakes."',
        "Zinc melts, then flows.\nIron rusts, then flakes.",
        '1,"Zinc melts, then flows."\n2,"Iron rusts, then flakes."',
    ],
)
def test_no_row_is_lost_as_a_header_and_no_sentence_is_cut_at_a_comma(read, content):
    texts = [document.text for document in read({"a.csv": content}).documents]
    assert texts == ["Zinc melts, then flows.", "Iron rusts, then flakes."]


def test_a_tsv_without_quoting_keeps_its_quotation_marks(read):
    corpus = read({"a.tsv": 'id\ttext\nP1\t"Zinc" melts.\nP2\t"Iron rusts.'})
    assert [row[:2] for row in rows(corpus)] == [("P1", '"Zinc" melts.'), ("P2", '"Iron rusts.')]


def test_the_column_is_chosen_where_no_name_or_content_decides(read):
    files = {"a.csv": f"name,aim,result\nzinc,To see if it melts.,{IRON}\n"}
    with pytest.raises(UserError, match=r"Choose the column .*“aim”, “result”"):
        read(files)
    assert rows(read(files, column="Result")) == [("zinc", IRON, {"aim": "To see if it melts."})]
    with pytest.raises(BadFilesError, match="no column “method”"):
        read(files, column="method")


def test_a_table_with_a_column_of_grades_is_not_iob(read):
    corpus = read({"a.csv": "text,grade\n" + "".join(f"{IRON} {g},{g}\n" for g in "BOIOB")})
    assert corpus.formats == {"CSV or TSV": 5}


@pytest.mark.parametrize(
    ("row", "cause"), [("3,Tin, cries", "It has 3 cells, not 2"), ('3,"Tin', "A quotation mark")]
)
def test_a_broken_row_is_named(read, row, cause):
    with pytest.raises(BadFilesError, match=f"a.csv, line 4: {cause}"):
        read({"a.csv": f"id,text\n1,{QUOTED}\n{row}\n"})


def test_each_bad_record_is_named_and_can_be_left_out_alone(read):
    lines = ['{"text": "Cu"}', "{", '{"text": ""}', '{"text": 5}', '{"text": "Ni"}']
    corpus = read({"a.jsonl": "\n".join(lines)}, skip_bad=True)
    assert [document.text for document in corpus.documents] == ["Cu", "Ni"]
    assert sorted((p.line, p.error) for p in corpus.problems) == [(2, True), (3, False), (4, True)]


def test_other_fields_are_named_and_survive_as_metadata(read, tmp_path):
    corpus = read({"a.jsonl": '{"id": 7, "name": ".a", "abstract": "Cu", "by": [{"n": 1.5}]}'})
    assert rows(corpus) == [("_a", "Cu", {"id": 7, "name": ".a", "by": [{"n": 1.5}]})]
    assert "a.jsonl: Kept as metadata: id, name, by." in corpus.remarks()
    write_corpus(corpus.documents, corpus.schema, tmp_path / "out.jsonl", "jsonl")
    assert read_corpus([tmp_path / "out.jsonl"]).documents == corpus.documents
    report = write_corpus(corpus.documents, corpus.schema, tmp_path / "out", "brat")
    assert report.losses.counts == {"documents' metadata": 1}


def test_the_nan_that_python_writes_is_an_empty_value(read):
    corpus = read({"a.jsonl": '{"text": "\\"NaN\\" Infinity", "year": NaN}'})
    assert rows(corpus) == [("a-00001", '"NaN" Infinity', {"year": None})]


def test_markdown_is_a_text_but_the_readme_of_a_corpus_is_not(read):
    corpus = read({"notes.md": "# Zinc\n\nIt *melts*.\n", "README.md": "About", "ids.json": "[1]"})
    assert rows(corpus) == [("notes", "# Zinc\n\nIt *melts*.\n", {})]
    assert [problem.file for problem in corpus.problems] == ["README.md", "ids.json"]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.csv", "text,2020\n{},3\n{},4"),
        ("a.csv", "text,How often was it heated?\n{},3\n{},4"),
        ("a.csv", "P1,{}\nP2,{}"),
        ("a.csv", "document,sentence\nd1,{}\nd2,{}"),
        ("a.txt", "year\tAbstract\r\n2020\t{}\r\n2021\t{}\r\n"),
    ],
)
def test_a_header_is_told_from_a_row_and_ids_from_texts(read, name, layout):
    texts = ["Zinc melts at low heat", "Iron rusts in wet air"]
    assert [d.text for d in read({name: layout.format(*texts)}).documents] == texts


def test_two_stray_quotation_marks_do_not_join_the_rows_of_a_tsv(read):
    corpus = read({"a.tsv": 'id\ttext\n1\t"Zinc melts\n2\tIt is 5"\n'})
    assert [document.text for document in corpus.documents] == ['"Zinc melts', 'It is 5"']


def test_a_repeated_document_with_other_metadata_is_reported(read):
    corpus = read({"a.csv": "name,text,year\nP1,Cu,2020\nP1,Cu,2021"})
    assert "a.csv, line 3: P1 comes again, and keeps its first year." in corpus.remarks()


def test_a_guessed_code_page_is_one_in_use_and_is_named(read):
    texts = ["Heat to 50 °C.", "The café heats to 5 °C ± 2 µm."]
    files = {f"{n}.txt": text.encode("cp1252") for n, text in enumerate(texts)}
    corpus = read(files | {"ascii.txt": "Cu", "unicode.txt": "5 µm"})
    assert [document.text for document in corpus.documents[:2]] == texts
    assert [problem.file for problem in corpus.problems] == ["0.txt", "1.txt"]
    assert "1.txt: It is not UTF-8, and was read as Windows-1252." in corpus.remarks()[1]


def test_prose_with_a_tab_after_its_headings_is_not_a_table(read):
    text = "Abstract\tZinc melts.\nMethods\tWe heated it."
    assert rows(read({"a.txt": text})) == [("a", text, {})]


def test_an_empty_text_file_is_named_and_is_no_document(read):
    corpus = read({"a.txt": IRON, "b.txt": "", "c.md": "\r\n"})
    assert [document.name for document in corpus.documents] == ["a"]
    assert corpus.remarks() == [
        f"{n}: It is empty, and was passed over." for n in ("b.txt", "c.md")
    ]


@pytest.mark.parametrize("version", ["1.0", '"1"'])
def test_jsonl_is_read_after_a_data_frame_has_respelt_its_version(read, version):
    (document,) = read({"a.jsonl": f'{{"format": {version}, "text": "Cu", "items": []}}'}).documents
    assert (document.items, document.meta) == ((), {})
