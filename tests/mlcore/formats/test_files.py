import json
import tracemalloc
import zipfile

import pytest

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import limits, read_corpus, write_corpus
from mlcore.schema import RelationType, Schema, SpanType


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_loses_its_junk_and_keeps_its_folders(tmp_path):
    files = {
        "__MACOSX/._a.txt": "\0",
        ".DS_Store": "\0",
        "x/a.txt": "1",
        "y\\a.txt": "2",
        "../../b.txt": "3",
    }
    corpus = read_corpus([zipped(tmp_path / "in.zip", files)])
    assert {d.name: d.text for d in corpus.documents} == {"x/a": "1", "y/a": "2", "b": "3"}
    assert corpus.problems == []


def test_a_zip_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TOTAL_BYTES", 1000)
    with pytest.raises(UserError, match="unpacked"):
        read_corpus([zipped(tmp_path / "in.zip", {"a.txt": "a" * 600, "b.txt": "a" * 600})])


def test_naming_one_file_of_a_brat_document_brings_the_other(folder_of):
    folder = folder_of({"a.txt": "Cu", "a.ann": "T1\tM 0 2\tCu", "b.txt": "Ni"})
    assert [(d.name, len(d.items)) for d in read_corpus([folder / "a.ann"]).documents] == [("a", 1)]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.ann": "T1\tM 0 2\tCu"}, "a.txt, is missing"),
        ({"a.txt": b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256))}, "not text"),
        ({"a.jsonl": '{"text": "a\\u0000b"}'}, "NUL"),
        ({"a.jsonl": '{"text": "Cu"}\n{"text": 5}'}, "a.jsonl, line 2"),
        ({"a.txt": "Zinc melts.".encode("utf-16-le")[:-1]}, "damaged"),
        ({"a.pdf": "%PDF"}, "No documents were found. a.pdf"),
    ],
)
def test_bad_input_gets_a_message_with_its_cause(read, files, cause):
    with pytest.raises(UserError, match=cause):
        read(files)


def test_jsonl_whose_text_was_changed_after_export_is_refused(read, tmp_path):
    corpus, out = read({"a.txt": "café Cu", "a.ann": "T1\tM 5 7\tCu"}), tmp_path / "out.jsonl"
    write_corpus(corpus.documents, corpus.schema, out, "jsonl")
    out.write_bytes(out.read_bytes().replace("é".encode(), "e\u0301".encode()))
    with pytest.raises(UserError, match="line 1: The text has changed"):
        read_corpus([out])


def test_the_limits_hold_for_all_the_inputs_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    paths = [zipped(tmp_path / f"{n}.zip", {"a.txt": "Cu", "b.txt": "Ni"}) for n in range(2)]
    with pytest.raises(UserError, match="over 3 files"):
        read_corpus(paths)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "Zinc melts. " * 500_000}, "over 5,000,000 characters"),
        ({"a/" * 101 + "a.txt": "Cu"}, "nested over 100 deep"),
        ({"a.jsonl": '{"text": "Cu", "m": ' + "[" * 150 + "]" * 150 + "}"}, "nested over 100 deep"),
        ({"a.jsonl": '{"text": "Cu", "m": ' + "[" * 99_999}, "nested over 100 deep"),
        ({"a.jsonl": '{"format": 2, "text": "Cu"}'}, "A newer Glossator"),
        ({"a.csv": "id,text\n" + "1," * 1001}, "line 2: It has over 1,000 columns"),
        ({"a.zip": "PK"}, "A zip inside a zip"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(tmp_path, files, cause):
    with pytest.raises(UserError, match=cause):
        read_corpus([zipped(tmp_path / "in.zip", files)])


def test_a_zip_that_lies_about_its_size_is_not_inflated(tmp_path):
    size = 50_000_000
    path = zipped(tmp_path / "in.zip", {"a.txt": "a" * size})
    path.write_bytes(path.read_bytes().replace(size.to_bytes(4, "little"), b"\x09\0\0\0"))
    tracemalloc.start()
    with pytest.raises(UserError, match="cannot be read"):
        read_corpus([path])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 10


def test_no_name_in_an_archive_or_a_record_leaves_the_folder_of_an_export(tmp_path):
    names = ["../../a", "/etc/b", "C:\\..\\c", "x/../../d"]
    files = {f"{name}.txt": "Cu" for name in names}
    files["e.jsonl"] = "\n".join(json.dumps({"name": name, "text": "Ni"}) for name in names)
    corpus = read_corpus([zipped(tmp_path / "in.zip", files)])
    write_corpus(corpus.documents, corpus.schema, out := tmp_path / "one/two/out", "brat")
    assert len(list(out.rglob("*.txt"))) == len(list(tmp_path.rglob("*.txt"))) == 8


def test_documents_that_share_a_name_all_arrive_and_all_leave(folder_of, tmp_path):
    folder = folder_of(
        {
            "x/a.txt": "Cu",
            "x/a.ann": "",
            "y/A.txt": "Ni",
            "z/a.txt": "Cu",
            "z/a.ann": "T1\tM 0 2\tCu",
        }
    )
    corpus = read_corpus([folder / "x", folder / "y", folder / "z", folder / "x"])
    assert [document.name for document in corpus.documents] == ["a", "A", "a~2"]
    write_corpus(corpus.documents, corpus.schema, tmp_path / "out", "brat")
    assert sorted(path.read_text() for path in (tmp_path / "out").glob("*.txt")) == [
        "Cu",
        "Cu",
        "Ni",
    ]


def test_output_replaces_nothing_unless_forced(folder_of):
    folder = folder_of({"a.ann": "precious"})
    with pytest.raises(UserError, match="not empty"):
        write_corpus([Document("a", "Cu", ())], Schema(), folder, "brat")
    assert (folder / "a.ann").read_text() == "precious"
    write_corpus([Document("a", "Cu", ())], Schema(), folder, "brat", force=True)
    assert (folder / "a.ann").read_text() == ""


def test_a_write_that_fails_leaves_nothing_behind(tmp_path):
    def documents():
        yield Document("a", "Cu", ())
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        write_corpus(documents(), Schema(), tmp_path / "out", "brat")
    assert list(tmp_path.iterdir()) == []


def test_names_in_a_zip_made_on_macos_keep_their_letters(tmp_path):
    path = zipped(tmp_path / "in.zip", {"XXtude.txt": "Cu", "Ytage.txt": "Ni", "žár.txt": "Zn"})
    unflagged = path.read_bytes().replace(b"XXtude", "étude".encode())
    path.write_bytes(unflagged.replace(b"Ytage", "étage".encode("cp437")))
    assert [d.name for d in read_corpus([path]).documents] == ["étage", "étude", "žár"]


def test_a_linked_folder_is_read_once_and_a_broken_link_is_named(folder_of):
    folder = folder_of({"real/a.txt": "Cu", "splits/b.txt": "Ni", "other.txt": "Zn"}) / "splits"
    (folder / "train").symlink_to("../real")
    (folder / "up").symlink_to("..")
    assert [d.name for d in read_corpus([folder]).documents] == ["b", "train/a"]
    (folder / "c.txt").symlink_to("nowhere")
    with pytest.raises(UserError, match=r"c\.txt: It cannot be read"):
        read_corpus([folder])


def test_a_file_name_that_is_not_utf8_still_gives_a_document(read):
    corpus = read({"a\udce9.iob": "Cu\tB-M", "b\udce9.jsonl": '{"text": "Ni"}'})
    assert [document.name for document in corpus.documents] == ["a_", "b_-00001"]


def test_a_written_zip_unpacks_to_files_that_all_can_read(tmp_path):
    write_corpus([Document("a", "Cu", ())], Schema(), tmp_path / "out.zip", "brat")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.getinfo("a.ann").external_attr >> 16 & 0o777 == 0o644


@pytest.mark.parametrize(("format_name", "partial"), [("brat", 2), ("iob", 1), ("jsonl", 0)])
def test_partial_gold_does_not_become_complete_in_silence(tmp_path, format_name, partial):
    schema = Schema(spans=(SpanType(name="M"),), relations=(RelationType(name="In"),))
    documents = [Document("a", "Cu", (), known) for known in (None, frozenset("M"), frozenset())]
    report = write_corpus(documents, schema, tmp_path / "out", format_name)
    assert report.partial == partial
    assert any("not complete" in remark for remark in report.remarks()) == bool(partial)
