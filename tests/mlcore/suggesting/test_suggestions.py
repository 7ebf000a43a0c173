from mlcore.annotations import Event, Note, Relation, Span
from mlcore.links import links_of
from mlcore.schema import Ends, RelationType, Schema, SpanType
from mlcore.suggesting.suggestions import as_suggestions, link_name, within_schema
from tests.mlcore.marked_text import SCHEMA as TOYS
from tests.mlcore.marked_text import toy_document


def span(key, start, name="M", **fields):
    return Span(id=key, type=name, fragments=((start, start + 2),), **fields)


def test_the_same_suggestion_has_the_same_id_from_every_version():
    first = [span("T1", 0), span("T2", 5), Relation(id="R1", type="Is", source="T1", target="T2")]
    second = [
        Relation(id="R7", type="Is", source="T2", target="T1"),
        span("T2", 0, confidence=0.4),
        span("T1", 5),
    ]
    assert {item.id for item in as_suggestions(first, 1)} == {
        item.id for item in as_suggestions(second, 2)
    }


def test_identical_twins_and_events_in_a_cycle_all_stay():
    items = [
        span("T1", 0),
        span("T2", 0),
        Event(id="E1", type="M", trigger="T1", arguments=(("After", "E2"),)),
        Event(id="E2", type="M", trigger="T1", arguments=(("After", "E1"),)),
    ]
    named = as_suggestions(items)
    assert len({item.id for item in named}) == 4
    assert named[2].arguments == (("After", named[3].id),)


def test_a_removed_type_takes_what_hangs_on_it_along():
    schema = Schema(spans=(SpanType(name="M"),), relations=(RelationType(name="Is"),))
    items = [
        span("T1", 0),
        span("T2", 5, "Gone"),
        Relation(id="R1", type="Is", source="T1", target="T2"),
        Note(id="#1", type="AnnotatorNotes", target="R1", text="?"),
    ]
    assert within_schema(items, schema) == items[:1]


def test_a_new_rule_hides_the_links_that_a_model_made_against_it():
    rule = RelationType(name="Is", allowed=(Ends(sources=("M",), targets=("P",)),))
    schema = Schema(spans=(SpanType(name="M"), SpanType(name="P")), relations=(rule,))
    items = [
        span("T1", 0),
        span("T2", 5, "P"),
        Relation(id="R1", type="Is", source="T1", target="T2", origin="suggested"),
        Relation(id="R2", type="Is", source="T2", target="T1", origin="imported"),
        Relation(id="R3", type="Is", source="T2", target="T1", origin="suggested"),
    ]
    assert within_schema(items, schema) == items[:4]


def test_a_link_has_one_name_whether_it_is_suggested_alone_or_with_the_rest():
    document = toy_document("sodium", "Na", "sand")
    links = [link for link in links_of(document.items, TOYS) if not link.type.role]
    named = as_suggestions(document.items)
    assert {link_name(link, TOYS) for link in links} == {
        item.id for item in named if item.type in ("Kind-of", "Same")
    }
