from mlcore.annotations import Relation, Span
from mlcore.schema import AttributeType, Ends, RelationType, Role, Schema, SpanType

TEXT = (
    "Heat zinc oxide and iron in the furnace.\n"
    "Annealing makes the zinc oxide a thin film, like other zinc oxide layers."
)
_MATERIALS = (Ends(sources=("Material",), targets=("Material",)),)
SCHEMA = Schema(
    spans=(
        SpanType(name="Material", key="m", colour="#00ccff"),
        SpanType(name="Process", key="p", colour="#000000"),
        SpanType(name="Device", key="d", colour="#ffffff"),
        SpanType(
            name="Action",
            key="a",
            event=True,
            roles=(Role(name="Theme", allowed=("Material",)), Role(name="Site")),
        ),
    ),
    relations=(
        RelationType(name="Part-of", key="p", allowed=_MATERIALS),
        RelationType(name="Same", key="e", symmetric=True, transitive=True, allowed=_MATERIALS),
        RelationType(name="Makes", key="k", allowed=(Ends(sources=("Process",)),)),
    ),
    attributes=(
        AttributeType(name="Negated"),
        AttributeType(name="Phase", targets=("Material",), values=("solid", "gas")),
    ),
)


def span(key, phrase, type_name="Material", text=TEXT, **fields):
    start = text.index(phrase)
    return Span(id=key, type=type_name, fragments=((start, start + len(phrase)),), **fields)


ITEMS = (
    span("zinc", "zinc oxide"),
    span("iron", "iron"),
    span("film", "thin film"),
    span("annealing", "Annealing", "Process"),
    Relation(id="part", type="Part-of", source="zinc", target="iron"),
)
