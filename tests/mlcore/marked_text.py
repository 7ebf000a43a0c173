"""Small documents for the models' tests, written with their spans inline."""

import re
from itertools import product

from mlcore.annotations import Equivalence, Event, Relation, Span
from mlcore.documents import Document
from mlcore.schema import RelationType, Role, Schema, SpanType

SCHEMA = Schema(
    spans=(
        SpanType(name="Material"),
        SpanType(name="Task"),
        SpanType(name="Heat", event=True, roles=(Role(name="Theme"),)),
    ),
    relations=(
        RelationType(name="Kind-of", roles=("Kind", "Class")),
        RelationType(name="Same", symmetric=True, transitive=True),
    ),
)


def span(number, span_type, start, end, **fields):
    return Span(id=f"T{number}", type=span_type, fragments=((start, end),), **fields)


def marked(source, *links, name="text", complete_for=None):
    """`{Type words}` is a span. Spans are numbered from T1 in the order in which they open."""
    text, opened, spans = "", [], []
    for piece in re.split(r"(\{\S+ |\})", source):
        if piece.startswith("{"):
            opened.append((len(opened) + len(spans) + 1, piece[1:-1], len(text)))
        elif piece == "}":
            spans.append(span(*opened.pop(), len(text)))
        else:
            text += piece
    return Document(name, text, (*spans, *links), complete_for)


def toy_document(metal, short, other):
    return marked(
        f"We like {{Material light metals}} such as {{Material {metal}}} ({{Material {short}}}). "
        f"Now {{Heat warm}} the {{Material {other}}} and the {{Material glass}} slowly. "
        f"Our aim is {{Task making {{Material {other}}} cheaply}}.",
        Relation(id="R1", type="Kind-of", source="T2", target="T1", roles=("Kind", "Class")),
        Equivalence(id="*1", type="Same", members=("T2", "T3")),
        Event(id="E1", type="Heat", trigger="T4", arguments=(("Theme", "T5"), ("Theme2", "T6"))),
        name=f"{metal}-{other}",
    )


def toy_corpus():
    metals = {"lithium": "Li", "sodium": "Na", "titanium": "Ti", "magnesium": "Mg"}
    others = ("water", "sand", "wax", "salt")
    return [toy_document(metal, metals[metal], other) for metal, other in product(metals, others)]
