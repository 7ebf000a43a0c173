"""One feature after another: no order of them may lose a decision or change the gold."""

import pytest

from annotator.models import AnnotationSet
from annotator.services import assignments, importing, schemas
from mlcore.annotations import Equivalence, Event, Relation
from mlcore.documents import UNTYPED
from mlcore.formats import Corpus
from mlcore.schema import Role, SpanType
from tests.annotator.team import (
    REVIEW,
    add,
    approve,
    configure,
    correct,
    decide,
    gold_of,
    mark,
    offer,
    quoted,
    restore,
    retype,
    status_of,
    work,
)
from tests.mlcore.marked_text import marked

TIN, WAX, OIL = (("Material", words) for words in ("Tin", "wax", "oil"))


@pytest.fixture
def text(project):
    configure(project, annotators=2)
    return add(project, "Tin wax oil.")[0]


@pytest.fixture
def disputed(text, annotator, teammate):
    annotator.do(text, mark(text, "Tin"), mark(text, "wax"))
    teammate.do(text, mark(text, "Tin"), mark(text, "oil"))
    return text


@pytest.fixture(params=["correction", "rename"])
def change(request, project, admin):
    """Either gives every mark a new name. The correction moves each onto the next one's place."""

    def apply(document):
        if request.param == "correction":
            return correct(admin, document, f"Our {document.text}")
        retype(admin, project, "Material", name="Stuff")
        return document

    return apply


def in_gold(document, kind):
    return [item for item in document.sets.get(annotator=None).items if isinstance(item, kind)]


def test_a_rejected_part_of_an_equivalence_stays_rejected(text, change, admin, annotator, teammate):
    same = {
        "kind": "equivalence",
        "id": "q",
        "type": "Synonym-of",
        "members": ["Tin", "wax", "oil"],
    }
    for person in (annotator, teammate):
        person.do(text, *(mark(text, words) for words in same["members"]), same)
    state = admin.fetch(text, REVIEW)
    pair = next(e for e in state["entries"] if offer(state, *TIN)["id"] in e.get("members", ()))
    rejection = {"kind": "rejection", "id": pair["id"], "type": pair["type"]}
    admin.edit(text, state["revision"], (pair, rejection), mode=REVIEW)
    approve(admin, text := change(text))
    assert [words for _, words in gold_of(text)] == ["Tin", "oil", "wax"]
    assert [len(one.members) for one in in_gold(text, Equivalence)] == [2]


def test_two_events_on_one_trigger_stay_two(project, text, change, admin, annotator, teammate):
    heat = SpanType(name="Heat", event=True, roles=(Role(name="Theme"),))
    schemas.save_type(project, heat, is_new=True)
    spans = mark(text, "Tin", "Heat"), mark(text, "wax"), mark(text, "oil")
    common = {"kind": "event", "type": "Heat", "trigger": "Tin"}
    events = [common | {"id": f"E{to}", "arguments": [["Theme", to]]} for to in ("wax", "oil")]
    annotator.do(text, *spans, *events)
    teammate.do(text, *spans, *reversed(events))
    approve(admin, text)
    approve(admin, text := change(text))
    assert [len(event.arguments) for event in in_gold(text, Event)] == [1, 1]


def test_an_earlier_state_of_the_review_keeps_its_decisions(disputed, change, admin):
    decide(admin, disputed, picked=[WAX], rejected=[TIN])
    draft = AnnotationSet.with_drafts.get(document=disputed, is_draft=True)
    decide(admin, disputed, picked=[OIL])
    now = change(disputed)
    restore(admin, draft, draft.revision)
    approve(admin, now)
    assert [words for _, words in gold_of(now)] == ["wax"]


def test_a_reviewers_tab_saves_across_a_correction_and_is_told_of_a_rename(
    project, disputed, admin, reviewer
):
    state = reviewer.fetch(disputed, REVIEW)
    wax, oil = (offer(state, *one) | {"origin": "accepted"} for one in (WAX, OIL))
    now = correct(admin, disputed, "Our Tin wax oil.")
    reviewer.edit(disputed, state["revision"], (None, wax), mode=REVIEW)
    assert quoted(now, reviewer.fetch(now, REVIEW)["entries"]) == [TIN, WAX]
    retype(admin, project, "Material", name="Stuff")
    assert "renamed" in reviewer.edit(now, 1, (None, oil), mode=REVIEW).json()["error"]["message"]


def test_a_correction_can_be_taken_back_with_the_spans_that_it_removed(text, admin):
    configure(text.project, annotators=1)
    admin.do(text, mark(text, "Tin"), mark(text, "oil"))
    shorter = correct(admin, text, "Tin wax.")
    assert (
        gold_of(shorter) == [TIN]
        and "went with" in admin.fetch(shorter, REVIEW)["comments"][0]["text"]
    )
    admin.post(f"{text.get_absolute_url()}text/", {"back": ""})
    now = text.project.documents.get(name=text.name)
    assert (now.text, gold_of(now)) == (text.text, [TIN, OIL])


def test_a_correction_does_not_move_a_document_out_of_the_sample(project, admin):
    configure(project, annotators=2, sample_percent=50)
    for old in add(project, *(f"Text {n}." for n in range(8))):
        new = correct(admin, old, f"A {old.text}")
        assert assignments.people_wanted(new) == assignments.people_wanted(old)


def test_a_name_that_is_given_out_again_never_retypes_anything(project, documents, admin):
    zinc = documents.zinc
    admin.do(zinc, mark(zinc, "Zinc", "Task"))
    admin.do(zinc, mark(zinc, "Zinc", "Process"))
    retype(admin, project, "Task", name="Aim")
    retype(admin, project, "Process", name="Task")
    retype(admin, project, "Task", retire="")
    admin.edit(zinc, admin.fetch(zinc)["revision"], (None, mark(zinc, "melts")))
    assert ("Task", "Zinc") in quoted(zinc, admin.fetch(zinc)["entries"])
    restore(admin, zinc.sets.get(annotator=None), 1)
    assert gold_of(zinc) == [("Aim", "Zinc")]
    assert "no gold then" in restore(admin, zinc.sets.get(annotator=None), 0)


def test_work_that_is_sent_back_or_touched_again_is_still_an_opinion(
    project, disputed, admin, annotator, teammate, django_capture_on_commit_callbacks
):
    annotator.edit(disputed, 1, (None, mark(disputed, ".")))
    assert status_of(disputed) == "review"
    admin.send(disputed, "review/send-back", to=["teammate"])
    assert quoted(disputed, admin.fetch(disputed, REVIEW)["entries"]) == [TIN]
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(f"/projects/{project.pk}/members/{teammate.user.pk}/", {"remove": ""})
    assert status_of(disputed) == "review"


def test_what_an_approval_left_out_is_not_merged_later(project, disputed, admin, teammate):
    approve(admin, disputed)
    admin.act(project, "send_back", disputed)
    state = admin.fetch(disputed)
    assert admin.finish(disputed, state["revision"]).json()["error"]["code"] == "gold_changed"
    teammate.do(disputed, mark(disputed, "Tin"), mark(disputed, "wax"))
    approve(admin, disputed)
    assert gold_of(disputed) == [TIN]


def test_approving_in_bulk_leaves_what_a_reviewer_is_at(
    project, documents, admin, annotator, teammate
):
    configure(project, annotators=2)
    for person in (annotator, teammate):
        person.do(documents.zinc, mark(documents.zinc, "Zinc"))
        person.do(documents.iron)
    decide(admin, documents.zinc, rejected=[("Material", "Zinc")])
    approve(admin, documents.iron)
    admin.act(project, "reopen", documents.iron)
    admin.post(f"/projects/{project.pk}/review/agreed/")
    assert status_of(documents.zinc) == status_of(documents.iron) == "review"


def test_a_fix_reaches_a_review_that_is_under_way(project, disputed, admin):
    approve(admin, disputed)
    decide(admin, disputed, picked=[WAX])
    url = f"/projects/{project.pk}/search/phrase/?phrase=Tin&to=Task"
    admin.post(url, {"places": [f"{disputed.pk}:0:3"]})
    assert approve(admin, disputed).status_code == 200
    assert gold_of(disputed) == [WAX, ("Task", "Tin")]


def test_a_fix_does_not_make_one_persons_gold_a_measure_of_them(
    project, documents, admin, annotator
):
    annotator.do(documents.zinc, mark(documents.zinc, "Zinc"))
    url = f"/projects/{project.pk}/search/phrase/?phrase=Zinc&to=Task"
    admin.post(url, {"places": [f"{documents.zinc.pk}:0:4"]})
    admin.get(url := f"/projects/{project.pk}/agreement/")
    work()
    assert admin.get(url).context["found"].pairs == []


def test_imported_gold_goes_into_the_queue_with_its_comment(project, documents, admin, reviewer):
    admin.act(project, "send_back", documents.tin, comment="Mark verbs too.")
    assert reviewer.next_document(project) == "tin"
    state = reviewer.fetch(documents.tin)
    assert (state["entries"], state["comments"][0]["text"]) == ([], "Mark verbs too.")


def test_odd_values_get_no_server_error(project, documents, admin):
    base, huge = project.get_absolute_url(), "9" * 30
    history = f"{documents.tin.get_absolute_url()}history/"
    for value in ("\0", huge, "²", '"', "0001-01-01T00:00:00+05:00"):
        for url in (base, history, f"{base}search/", f"{base}search/phrase/"):
            query = dict.fromkeys(("page", "name", "before", "phrase", "after", "to"), value)
            assert admin.get(url, query).status_code == 200
        admin.act(project, "assign", documents.zinc, people=value)
    assert admin.post(f"{base}members/{huge}/").status_code == 404


def test_importing_the_same_files_again_undoes_no_correction_and_no_rename(project, admin):
    files = marked("{Task Tinn} melts.", name="faulty"), marked("{Task Wax} melts.", name="sound")
    corpus = Corpus(list(files), project.schema)
    correct(admin, add(project, *files)[0], "Tin melts.")
    retype(admin, project, "Task", name="Aim")
    report = importing.import_corpus(project, corpus, gold=True)
    assert (report.added, report.kept, report.new_types) == (0, 0, [])
    assert "corrected text" in report.remarks[0] and "Task arrives as Aim" in report.remarks[1]


def test_no_suggestion_gives_away_the_gold_or_sways_people_who_were_chosen_together(
    project, admin, annotator, teammate
):
    configure(project, blind_sample=True)
    pair = Relation(id="R1", type=UNTYPED, source="T1", target="T2")
    (with_gold,) = add(project, marked("{Task Wax} is {Task dry}.", pair, name="pair"))
    (shared,) = add(project, marked("{Task Oil} is wet.", name="shared"), gold=False)
    assert annotator.fetch(shared)["suggestions"]["items"]
    admin.act(project, "assign", shared, people=[annotator.user.pk, teammate.user.pk])
    assert admin.fetch(with_gold)["suggestions"]["items"]
    assert [annotator.fetch(d)["suggestions"]["items"] for d in (with_gold, shared)] == [[], []]
