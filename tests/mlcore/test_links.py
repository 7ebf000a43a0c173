from mlcore.annotations import Event, Relation, spans_of
from mlcore.edits import loose_ids
from mlcore.evaluation.scoring import Counts, score
from mlcore.links import Link, LinkType, links_of, suggested_items, within_role_limits
from mlcore.schema import Role, Schema, SpanType
from tests.mlcore.marked_text import SCHEMA, marked, span, toy_document


def test_links_turn_back_into_the_items_that_they_came_from():
    gold = toy_document("lithium", "Li", "wax")
    items = suggested_items(spans_of(gold.items), links_of(gold.items, SCHEMA), SCHEMA)
    by_id = {item.id: item for item in items}
    assert score([(gold, items)], SCHEMA).overall == Counts(tp=12)
    assert by_id["E1"].arguments == (("Theme", "T5"), ("Theme2", "T6"))
    assert by_id["R1"].roles == ("Kind", "Class")
    assert by_id["*1"].members == ("T2", "T3")
    assert not loose_ids(by_id)


def test_a_relation_points_to_an_event_and_not_to_its_trigger():
    spans = [span(1, "Heat", 0, 1), span(2, "Task", 2, 3)]
    *_, event, relation = suggested_items(spans, [Link(LinkType("Kind-of"), *spans)], SCHEMA)
    assert (event.trigger, relation.source, relation.target) == ("T1", event.id, "T2")


def test_a_declared_role_keeps_the_number_in_its_name():
    schema = Schema(spans=(SpanType(name="Heat", event=True, roles=(Role(name="Arg1"),)),))
    event = Event(id="E1", type="Heat", trigger="T1", arguments=(("Arg1", "T2"), ("Site2", "T2")))
    links = links_of(marked("{Heat a} {Task b}", event).items, schema)
    assert [link.type.name for link in links] == ["Arg1", "Site"]


def test_a_role_is_filled_no_more_often_than_the_schema_allows():
    schema = Schema(spans=(SpanType(name="Heat", event=True, roles=(Role(name="Theme", most=1),)),))
    trigger, one, other = spans_of(marked("{Heat a} {Task b} {Task c}").items)
    theme = LinkType("Theme", role=True)
    links = [Link(theme, trigger, one, confidence=0.6), Link(theme, trigger, other, confidence=0.9)]
    assert within_role_limits(links, schema) == links[1:]


def test_a_relation_and_a_role_of_one_name_stay_apart():
    event = Event(id="E1", type="Heat", trigger="T1", arguments=(("Theme", "T2"),))
    relation = Relation(id="R1", type="Theme", source="T2", target="E1")
    links = links_of(marked("{Heat a} {Task b}", event, relation).items, SCHEMA)
    assert [link.type for link in links] == [LinkType("Theme", role=True), LinkType("Theme")]
