"""Random annotations of every kind on one short text, so that two draws have much in common."""

from hypothesis import strategies as st

from mlcore.annotations import Attribute, Equivalence, Event, Relation, Span
from mlcore.diff import diff
from tests.mlcore.marked_text import SCHEMA

TEXT = "warm the tin and the zinc oxide"
_PLACES = [(0, 4), (9, 12), (21, 25), (21, 31)]


@st.composite
def annotations(draw):
    chosen = st.tuples(st.sampled_from(_PLACES), st.sampled_from(["Material", "Task", "Heat"]))
    spans = [
        Span(id=f"T{n}", type=name, fragments=(place,))
        for n, (place, name) in enumerate(draw(st.lists(chosen, unique=True, max_size=5)))
    ]
    ends = [f"E{s.id}" if s.type == "Heat" else s.id for s in spans]
    pairs = [(a, b) for a in ends for b in ends if a != b]
    links = st.lists(st.sampled_from(pairs), unique=True, max_size=2) if pairs else st.just([])
    roles = draw(links)
    events = [
        Event(
            id=f"E{s.id}",
            type="Heat",
            trigger=s.id,
            arguments=tuple(
                (f"Theme{n + 1}" if n else "Theme", b)
                for n, b in enumerate(b for a, b in roles if a == f"E{s.id}")
            ),
        )
        for s in spans
        if s.type == "Heat"
    ]
    return (
        *spans,
        *events,
        *(
            Relation(id=f"R{n}", type="Kind-of", source=a, target=b)
            for n, (a, b) in enumerate(draw(links))
        ),
        *(Equivalence(id=f"Q{n}", type="Same", members=p) for n, p in enumerate(draw(links))),
        *(
            Attribute(id=f"A{end}", type="Phase", target=end, value=value)
            for end in ends[:1]
            if (value := draw(st.sampled_from(["", "solid", "gas"])))
        ),
    )


def says(items, text=TEXT):
    """The spans and links, whatever their ids."""
    return {(one.position, value) for one in diff(text, items, (), SCHEMA) for value in one.left}
