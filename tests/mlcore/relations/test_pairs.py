from dataclasses import replace

from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import load_pipeline
from mlcore.annotations import Equivalence, Relation, spans_of
from mlcore.relations.labels import examples_of, labels_in
from mlcore.relations.network import UNLINKED
from mlcore.relations.pairs import Pairs
from tests.mlcore.marked_text import SCHEMA, marked


def pairs_in(document, pipeline="blank:en"):
    (analysis,) = analyse([document], load_pipeline(pipeline))
    return Pairs(analysis, spans_of(document.items))


def test_the_path_rises_to_the_common_ancestor_and_falls_to_the_target():
    document = marked("The {Material strong acid} slowly dissolves the {Material metal}.")
    pairs = pairs_in(document, "en_core_web_sm")
    parts = pairs.describe(*document.items).parts
    assert [" ".join(pairs.analysis.tokens[index].text for index in part) for part in parts] == [
        "strong acid",
        "acid dissolves",
        "dissolves metal",
        "metal",
        "slowly dissolves the",
        "The .",
    ]


def test_only_spans_of_one_sentence_are_paired():
    pairs = pairs_in(marked("{Material Tin} or {Material zinc}. Then {Material wax}."))
    assert [(one.id, other.id) for one, other in pairs.nearby()] == [("T1", "T2")]


def test_an_unmarked_pair_is_a_negative_example_only_in_complete_gold():
    link = Relation(id="R1", type="Kind-of", source="T1", target="T2")
    complete = marked("{Material Tin} is a {Material metal}.", link)
    same = Equivalence(id="*1", type="Same", members=("T1", "T2"))
    labels = labels_in([complete, marked("{Material Tin} ({Material Sn})", same)], SCHEMA)

    def choices(document):
        examples = examples_of(pairs_in(document), labels, SCHEMA)
        return [(example.permitted, example.possible) for example in examples]

    assert choices(complete) == [((1,), (UNLINKED, 1, 2)), ((UNLINKED,), (UNLINKED, 1, 2))]
    assert choices(replace(complete, complete_for=frozenset())) == [((1,), (1, 2))]


def test_each_member_of_a_list_has_the_same_lead():
    document = marked("{Material Metals} such as {Material tin}, {Material zinc} and {Task lead}.")
    pairs, (first, *members) = pairs_in(document), document.items
    assert all("backward lead=such as" in pairs.describe(one, first).facts for one in members)
