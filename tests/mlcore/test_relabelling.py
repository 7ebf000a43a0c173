from hypothesis import given
from hypothesis import strategies as st

from mlcore.annotations import Event, spans_of
from mlcore.edits import loose_ids
from mlcore.relabelling import with_type, without
from mlcore.renames import Renames
from mlcore.schema import Ends, RelationType, Schema, SpanType
from tests.mlcore.made_items import annotations, says
from tests.mlcore.marked_text import SCHEMA


def is_whole(items):
    by_id = {item.id: item for item in items}
    return len(by_id) == len(items) and not loose_ids(by_id)


@given(annotations().filter(bool), st.sampled_from(SCHEMA.spans))
def test_retyping_keeps_every_relation_and_an_event_just_where_the_type_has_one(items, wanted):
    span = items[0]
    changed = with_type(items, span, wanted)
    assert is_whole(changed)
    assert sum(isinstance(i, Event) and i.trigger == span.id for i in changed) == wanted.event
    relations = [
        {c for c in says(own) if c[1].type != "Theme" and c[0][1:]} for own in (items, changed)
    ]
    assert relations[0] == relations[1]


@given(annotations().filter(bool))
def test_removing_a_span_takes_only_what_rests_on_it(items):
    rest = without(items, {items[0].id})
    assert is_whole(rest) and spans_of(rest) == spans_of(items)[1:]
    place = items[0].fragments
    assert {c for c in says(items) if place not in c[0] and c[1].type != "Same"} <= says(rest)


@given(annotations())
def test_merging_types_leaves_no_twins_and_loses_no_link(items):
    merged = Renames({"Task": "Material"}).items(items)
    assert is_whole(merged)
    spans = [(span.type, span.fragments) for span in spans_of(merged)]
    assert len(spans) == len(set(spans)) and "Task" not in dict(spans)
    between_places = {c for c in says(items) if len(set(c[0])) == 2}
    assert between_places <= says(merged)


def test_a_model_keeps_the_first_meaning_of_a_name_and_gets_the_rules_in_its_own_names():
    renames = Renames().then("spans", "A", "B").then("spans", "B", "C").then("spans", "A", "D")
    assert renames.spans == {"A": "C", "B": "C"}
    link = RelationType(name="Link", allowed=(Ends(sources=("C",), targets=("A",)),))
    now = Schema(spans=(SpanType(name="C"), SpanType(name="A")), relations=(link,))
    before = renames.as_before(now)
    assert {span.name for span in before.spans} == {"A", "B", "C"}
    assert before.relations[0].allows("B", "A") and not before.relations[0].allows("A", "B")
