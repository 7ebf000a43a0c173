from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mlcore import drafts
from mlcore.annotations import Equivalence, Relation, Span, with_ids
from mlcore.edits import Rejection, items_of, loose_ids
from mlcore.opinions import agreed, count_differences, opinion_of, said_by_anyone
from tests.mlcore.made_items import TEXT, annotations, says
from tests.mlcore.marked_text import SCHEMA, span


def marks(*sets):
    return [opinion_of(TEXT, items, SCHEMA).marks for items in sets]


def merged(draft, *sets):
    opinions = marks(*sets)
    return drafts.with_agreed(draft, agreed(opinions), said_by_anyone(opinions))


def gold_of(draft, *sets, old=()):
    gold = drafts.as_gold(TEXT, drafts.approved(draft), old, marks(*sets), SCHEMA)
    assert loose_ids({item.id: item for item in gold}) == []
    assert len({item.id for item in gold}) == len(gold)
    return gold


@given(annotations(), st.randoms())
def test_the_same_work_under_other_ids_and_in_another_order_is_merged_whole(items, random):
    other = [with_ids(item, "x{}".format) for item in random.sample(items, len(items))]
    assert count_differences(marks(items, other)) == 0
    gold = gold_of(merged({}, items, other), items, other)
    assert says(gold) == says(items)
    assert {item.origin for item in gold} <= {"hand"}


@given(annotations(), annotations())
def test_only_what_both_say_is_merged(first, second):
    draft = merged({}, first, second)
    found, common = says(items_of(draft.values())), says(first) & says(second)
    assert loose_ids(draft) == [] and found <= common
    assert {claim for claim in common if len(claim[0]) == 1} <= found


@given(annotations(), annotations(), annotations())
def test_a_draft_with_no_decision_follows_the_work_whatever_came_before(first, second, third):
    assert merged(merged({}, first), second, third).keys() == merged({}, second, third).keys()


@given(annotations(), annotations())
def test_what_was_approved_stays_whatever_the_annotators_do_next(before, after):
    approved = drafts.approved(merged({}, before))
    draft = merged(approved, after)
    assert loose_ids(draft) == []
    assert says(items_of(draft.values())) >= says(before)


@given(annotations())
def test_approving_untouched_gold_keeps_its_ids_and_origins(items):
    old = [replace(item, origin="accepted", model=3) for item in items]
    gold = gold_of(drafts.from_gold(marks(old)[0], {}), old=old)
    assert says(gold) == says(old)
    kept = {item for item in old if isinstance(item, Span | Relation)}
    assert kept <= set(gold) and {(item.origin, item.model) for item in gold} <= {("accepted", 3)}


def test_a_rejection_holds_when_all_come_to_agree():
    tin = [span(1, "Material", 9, 12)]
    (name,) = marks(tin)[0]
    draft = {name: Rejection(id=name, type="Material")}
    assert merged(draft, tin, tin) == draft


def test_a_new_agreement_is_not_merged_over_a_decision_and_that_decision_is_pointed_out():
    material, task = [span(1, "Material", 9, 12)], [span(1, "Task", 9, 12)]
    draft = merged(drafts.approved(merged({}, material)), task, task)
    assert [item.type for item in draft.values()] == ["Material"]
    assert drafts.unsupported(draft, marks(task)[0]) == list(draft.values())


def test_a_merged_span_that_the_reviewer_linked_stays_when_its_annotators_drop_it():
    both = [span(1, "Material", 9, 12), span(2, "Material", 21, 25), span(3, "Task", 0, 4)]
    draft = merged({}, both)
    source, target, _ = draft
    draft["h"] = Relation(id="h", type="Kind-of", source=source, target=target)
    assert set(merged(draft, [])) == {source, target, "h"}


def test_a_set_of_three_comes_back_as_one_set():
    spans = [span(1, "Material", 0, 4), span(2, "Material", 9, 12), span(3, "Material", 21, 25)]
    items = [*spans, Equivalence(id="*1", type="Same", members=("T3", "T1", "T2"))]
    (joined,) = [i for i in gold_of(merged({}, items), items) if isinstance(i, Equivalence)]
    assert len(joined.members) == 3


@given(annotations(), annotations())
def test_an_item_made_by_hand_is_known_for_the_mark_that_says_the_same(first, second):
    said = said_by_anyone(marks(first, second))
    draft = merged({}, second) | {f"h{item.id}": with_ids(item, "h{}".format) for item in first}
    names = opinion_of(TEXT, items_of(draft.values()), SCHEMA).names
    wanted = {key: name for key, name in names.items() if name in said and key not in said}
    assert drafts.named_otherwise(TEXT, draft, said, SCHEMA) == wanted


def test_a_long_decided_span_keeps_out_just_the_agreed_spans_that_it_overlaps():
    def at(start, end):
        return Span(id=f"T{start}", type="Material", fragments=((start, end),))

    decided = {one.id: one for one in (at(2, 9), at(3, 4))}
    draft = merged(decided, [at(0, 2), at(1, 3), at(7, 8), at(9, 10)])
    assert [(one.start, one.end) for one in draft.values()] == [(2, 9), (3, 4), (0, 2), (9, 10)]
