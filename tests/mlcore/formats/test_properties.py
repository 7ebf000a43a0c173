"""Generated documents survive each format, and damaged files give only clear errors."""

import csv
import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore.annotations import Attribute, Equivalence, Event, Note, Relation, Span, spans_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import read_corpus, write_corpus
from mlcore.formats.reading import accepted, read_files
from mlcore.formats.sources import SourceFile
from mlcore.schema import Schema
from mlcore.schema_growth import observe
from tests.mlcore.formats.test_brat import EVERY_KIND, TEXT
from tests.mlcore.formats.test_brat_config import FILES
from tests.mlcore.formats.test_peers import EXPORTS
from tests.mlcore.formats.test_semeval import XML

PIECES = [
    "Cu",
    "é",
    "e\u0301",
    "𝛼",
    "👩‍🔬",
    "שלום",
    ".",
    "(",
    "#",
    "O",
    '"',
    ",",
    "B-x",
    " ",
    "  ",
    "\xa0",
    "\t",
    "\u2028",
    "\x85",
]
NAMES = st.sampled_from(["M", "Thin-film", "Größe"])


@st.composite
def documents(draw, line_ends=()):
    text = "".join(draw(st.lists(st.sampled_from([*PIECES, *line_ends]), min_size=1, max_size=25)))
    fragment = (
        st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
        .map(sorted)
        .map(tuple)
    )
    shapes = draw(st.lists(st.lists(fragment, min_size=1, max_size=2), min_size=1, max_size=5))
    common = {"origin": "imported"}
    spans = [
        Span(id=f"T{i}", type=draw(NAMES), fragments=tuple(f), **common)
        for i, f in enumerate(shapes, 1)
    ]
    end = st.sampled_from([span.id for span in spans])
    links = [
        Equivalence(id=f"*{len(spans) + 1}", type="Same", members=(draw(end), draw(end)), **common),
        Event(id="E1", type="M", trigger=draw(end), arguments=(("Theme2", draw(end)),), **common),
        Relation(id="R1", type="Is", source="E1", target=draw(end), **common),
        Attribute(id="A1", type="Sure", target="E1", value="not very", **common),
        Note(id="#1", type="AnnotatorNotes", target="R1", text="a\tb", **common),
    ]
    return Document("sub/a.b", text, (*spans, *links))


def round_trip(document, format_name, **options):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.zip")
        report = write_corpus(
            [document], observe(Schema(), [document.items]), out, format_name, **options
        )
        (back,) = read_corpus([out]).documents
        return back, report.losses.counts


@given(documents())
def test_brat_holds_everything(document):
    assert round_trip(document, "brat")[0] == document


@given(documents(line_ends=["\n", "\r\n", "\r"]))
def test_jsonl_holds_everything_and_brat_keeps_the_words_of_spans_over_line_ends(document):
    assert round_trip(document, "jsonl")[0] == document
    back, _ = round_trip(document, "brat")
    assert back.text == document.text
    assert [span.quote(back.text).split() for span in spans_of(back.items)] == [
        span.quote(document.text).split() for span in spans_of(document.items)
    ]


@given(
    documents(line_ends=["\n"]).filter(lambda document: document.text.strip()),
    st.sampled_from(["iob", "bioes"]),
    st.booleans(),
)
def test_each_span_comes_back_from_iob_or_is_counted_as_lost(document, format_name, per_type):
    def squeezed(source):
        return {
            (s.type, "".join(source.text[s.start : s.end].split())) for s in spans_of(source.items)
        }

    back, losses = round_trip(document, format_name, column_per_type=per_type)
    assert "".join(back.text.split()) == "".join(document.text.split())
    assert squeezed(back) <= squeezed(document)
    lost = sum(count for what, count in losses.items() if "spans" in what)
    assert len(back.items) + lost == len(spans_of(document.items))


def read(files):
    contents = {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}
    sources = [SourceFile(n, len(c), lambda c=c: io.BytesIO(c)) for n, c in contents.items()]
    return accepted(read_files([sources]), skip_bad=False)


TEXTS = st.lists(st.sampled_from([*PIECES, ";", "\n", "\r\n"])).map(lambda t: f"A{''.join(t)}z")


@given(st.lists(TEXTS, min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_a_table_gives_back_the_cells_that_a_csv_writer_was_given(texts, separator):
    rows = [("key", "text"), *(("k", text) for text in texts)]
    csv.writer(table := io.StringIO(), delimiter=separator).writerows(rows)
    assert [d.text for d in read({"a.csv": "\ufeff" + table.getvalue()}).documents] == texts


@given(TEXTS, TEXTS)
def test_a_doccano_span_is_found_after_any_text(before, inside):
    start, width = (len(text.encode("utf-16-le")) // 2 for text in (f"{before} ", inside))
    record = {"text": f"{before} {inside} z", "label": [[start, start + width, "M"]]}
    (document,) = read({"a.jsonl": json.dumps(record)}).documents
    assert document.items[0].quote(document.text) == inside


SAMPLES = {
    "a.ann": EVERY_KIND,
    "b.iob": "-DOCSTART- O\n\nCu\tB-M\nfilm\tI-M\n",
    "b.csv": 'sentence,word,tag,inner\n1,Cu,B-M,O\n1,",",O,O\n2,film,I-M,S-P\n',
    "c.jsonl": '{"name":"c","text":"Cu","meta":{"a":[1]},'
    '"items":[{"kind":"span","id":"a","type":"M","fragments":[[0,2]]}]}',
    "d.csv": 'Papers\nid;text;year\n1;"Cu; ""Ni""";2020\n2;Zinc melts.;\n',
    "t.xml": XML,
    "r.txt": "USAGE(A1.1,A1.2,REVERSE)\n(A1.3,A1.4)\n",
    **{path.name: path.read_text() for path in EXPORTS.glob("*.json*")},
    **{name: content for name, content in FILES.items() if name.endswith(".conf")},
}
DAMAGE = st.binary(max_size=3) | st.sampled_from([b"\n", b"\t", b" ", b",", b'"', b"-1", b"O"])
JSON_VALUES = st.sampled_from([None, True, -1, 10**30, 1.5, "", "a b", [], [[]], ["a"], [{}], {}])


def reads_and_writes_or_gives_a_clear_error(name, content):
    with suppress(UserError), tempfile.TemporaryDirectory() as scratch:
        corpus = read({"a.txt": TEXT, "t.xml": XML, name: content})
        write_corpus(corpus.documents, corpus.schema, Path(scratch, "a.zip"), "brat")
        write_corpus(corpus.documents, corpus.schema, out := Path(scratch, "a.jsonl"), "jsonl")
        again = read_files([[SourceFile("a.jsonl", out.stat().st_size, lambda: out.open("rb"))]])
        assert (again.errors(), again.documents) == ([], corpus.documents)


@pytest.mark.parametrize("name", sorted(SAMPLES))
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_file_reads_or_gives_a_clear_error(name, data):
    content = bytearray(SAMPLES[name].encode())
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 6))] = data.draw(DAMAGE)
    reads_and_writes_or_gives_a_clear_error(name, bytes(content))


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize("name", sorted(name for name in SAMPLES if ".json" in name))
@settings(max_examples=60)
@given(data=st.data())
def test_json_with_a_value_of_the_wrong_kind_reads_or_gives_a_clear_error(name, data):
    lines = SAMPLES[name].splitlines()
    records = list(map(json.loads, lines)) if name.endswith("l") else json.loads(SAMPLES[name])
    places = list(slots(records))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(JSON_VALUES)
    reads_and_writes_or_gives_a_clear_error(name, "\n".join(map(json.dumps, records)))
