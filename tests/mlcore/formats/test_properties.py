"""Generated documents survive each format, and damaged files give only clear errors."""

import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mlcore.annotations import Attribute, Equivalence, Event, Note, Relation, Span, spans_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import read_corpus, write_corpus
from mlcore.formats.reading import read_files
from mlcore.formats.sources import SourceFile
from mlcore.schema import Schema
from mlcore.schema_growth import observe
from tests.mlcore.formats.test_brat import EVERY_KIND, TEXT
from tests.mlcore.formats.test_brat_config import FILES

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


def round_trip(document, format_name):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out.zip")
        report = write_corpus([document], observe(Schema(), [document.items]), out, format_name)
        (back,) = read_corpus([out]).documents
        return back, report.losses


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


@given(documents(line_ends=["\n"]).filter(lambda document: document.text.strip()))
def test_each_span_comes_back_from_iob_or_is_counted_as_lost(document):
    def squeezed(source):
        return {
            (s.type, "".join(source.text[s.start : s.end].split())) for s in spans_of(source.items)
        }

    back, losses = round_trip(document, "iob")
    assert "".join(back.text.split()) == "".join(document.text.split())
    assert squeezed(back) <= squeezed(document)
    lost = sum(count for what, count in losses.items() if "spans" in what)
    assert len(back.items) + lost == len(spans_of(document.items))


SAMPLES = {
    "a.ann": EVERY_KIND,
    "b.iob": "-DOCSTART- O\n\nCu\tB-M\nfilm\tI-M\n",
    "c.jsonl": '{"name":"c","text":"Cu",'
    '"items":[{"kind":"span","id":"a","type":"M","fragments":[[0,2]]}]}',
    **{name: content for name, content in FILES.items() if name.endswith(".conf")},
}


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_damaged_file_reads_or_gives_a_clear_error(name, data):
    content = bytearray(SAMPLES[name].encode())
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.integers(0, 6))] = data.draw(st.binary(max_size=3))
    files = {"a.txt": TEXT.encode(), name: bytes(content)}
    with suppress(UserError):
        assert read_files(
            [[SourceFile(n, len(c), lambda c=c: c) for n, c in files.items()]]
        ).documents
