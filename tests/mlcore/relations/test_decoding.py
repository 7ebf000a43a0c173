from mlcore.annotations import Relation
from mlcore.links import Link, LinkType
from mlcore.relations.decoding import choose_links, links_are_exclusive, with_evidence
from mlcore.suggesting.calibration import Calibration
from tests.mlcore.marked_text import SCHEMA, marked

TEXT = "{Material Tin}, {Material zinc} and {Material metals}."


def kind_of(source, target):
    return Relation(id=f"R{source}", type="Kind-of", source=source, target=target)


def test_only_plentiful_gold_with_one_link_for_each_span_makes_links_exclusive():
    single = marked(TEXT, kind_of("T1", "T3"))
    double = marked(TEXT, kind_of("T1", "T3"), kind_of("T2", "T3"))
    assert links_are_exclusive([single] * 30, SCHEMA)
    assert not links_are_exclusive([single] * 5, SCHEMA)
    assert not links_are_exclusive([single] * 27 + [double] * 3, SCHEMA)


def test_an_exclusive_span_keeps_its_likeliest_link():
    tin, zinc, metals = marked(TEXT).items
    chances = ((tin, metals, 0.6), (zinc, metals, 0.9), (tin, zinc, 0.1))
    guesses = with_evidence([Link(LinkType("Kind-of"), a, b, confidence=p) for a, b, p in chances])

    def sources(exclusive):
        links = choose_links(guesses, Calibration({"odds": 1.0}), exclusive, SCHEMA)
        return [link.source for link in links]

    assert sources(exclusive=False) == [zinc, tin]
    assert sources(exclusive=True) == [zinc]
