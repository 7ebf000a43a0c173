"""From several people's work to gold, and back."""

import pytest

from annotator.services import gold
from tests.annotator.team import (
    REVIEW,
    add,
    approve,
    configure,
    decide,
    gold_of,
    link,
    mark,
    offer,
    quoted,
    status_of,
    work,
)

TIN, METAL, DRY = ("Material", "Tin"), ("Material", "metal"), ("Task", "dry")


@pytest.fixture
def text(project, annotator, teammate):
    """Both say Tin, metal and the link between them. They differ on the type of "dry"."""
    configure(project, annotators=2)
    (document,) = add(project, "Tin is a metal that we dry in air.")
    annotator.do(document, *common(document), mark(document, "dry", "Task"))
    teammate.do(document, *common(document), mark(document, "dry", "Process"))
    return document


def common(document):
    return mark(document, "Tin"), mark(document, "metal"), link("Tin", "metal")


def draft(reviewer, document):
    return quoted(document, reviewer.fetch(document, REVIEW)["entries"])


def test_what_all_say_is_merged_and_the_rest_is_offered_with_who_said_it(text, reviewer):
    state = reviewer.fetch(text, REVIEW)
    assert status_of(text) == "review" and gold_of(text) is None
    assert [entry["origin"] for entry in state["entries"]] == ["agreed"] * 3
    assert state["suggestions"]["said"][offer(state, *DRY)["id"]] == ["annotator"]
    assert reviewer.fetch(text, REVIEW) == state


def test_the_gold_holds_the_decisions_and_nothing_undecided(text, reviewer):
    decide(reviewer, text, picked=[DRY])
    assert approve(reviewer, text).json()["status"] == "gold"
    assert gold_of(text) == [TIN, METAL, DRY]
    assert {item.origin for item in text.sets.get(annotator=None).items} == {"hand"}


def test_an_annotator_cannot_change_or_see_reviewed_gold(project, text, reviewer, annotator):
    decide(reviewer, text, picked=[("Process", "dry")])
    approve(reviewer, text)
    assert DRY in quoted(text, annotator.fetch(text)["entries"])
    assert "kept beside" in annotator.do(text)["notice"]
    assert gold_of(text) == [TIN, METAL, ("Process", "dry")]
    history = annotator.get(f"{text.get_absolute_url()}history/").text
    assert "teammate" not in history and "Process" not in history and "gold" not in history


def test_approving_is_refused_if_an_annotator_has_changed_their_work_unseen(
    text, reviewer, annotator
):
    seen = reviewer.fetch(text, REVIEW)["revision"]
    annotator.do(text, *common(text), mark(text, "air"))
    assert reviewer.send(text, "review/finish", revision=seen).status_code == 409


def test_a_look_before_all_are_done_decides_nothing(
    project, documents, reviewer, annotator, teammate
):
    configure(project, annotators=2)
    annotator.do(documents.zinc, mark(documents.zinc, "Zinc"))
    assert "Not everyone" in reviewer.fetch(documents.zinc, REVIEW)["notice"]
    teammate.do(documents.zinc)
    assert draft(reviewer, documents.zinc) == []


def test_sending_back_gives_the_comment_to_that_person_and_keeps_the_decisions(
    project, text, reviewer, annotator, teammate
):
    decide(reviewer, text, rejected=[("Process", "dry")])
    assert reviewer.send(text, "review/send-back", to=["nobody"]).status_code == 400
    reviewer.send(text, "review/send-back", to=["annotator"], text="And air?", place=[30, 33])
    assert annotator.next_document(project) is not None and status_of(text) == "started"
    state = annotator.fetch(text)
    assert not state["finished"] and state["comments"][0]["place"] == [30, 33]
    assert teammate.fetch(text)["comments"] == []

    assert annotator.do(text, *common(text), mark(text, "dry", "Process"))["status"] == "review"
    assert draft(reviewer, text) == [TIN, METAL] and annotator.fetch(text)["comments"] == []


def test_a_batch_sent_back_keeps_its_gold_and_every_decision(
    project, text, reviewer, annotator, teammate
):
    decide(reviewer, text, picked=[DRY])
    approve(reviewer, text)
    assert "Sent back 1 document" in reviewer.act(project, "send_back", text, comment="Mark gases.")
    assert gold_of(text) == [TIN, METAL, DRY] and gold.count(project) == 2
    for person in (annotator, teammate):
        assert person.fetch(text)["comments"][0]["text"] == "Mark gases."
        person.do(text, *common(text), mark(text, "dry", "Process"), mark(text, "air"))

    state = reviewer.fetch(text, REVIEW)
    assert quoted(text, state["entries"]) == [TIN, ("Material", "air"), METAL, DRY]
    assert [one["kind"] for one in state["comments"]] == ["kept"]
    assert "Approved 0" in reviewer.act(project, "approve", text)


def test_reopening_does_not_bring_back_what_was_taken_out_of_the_gold(
    project, documents, admin, annotator
):
    zinc = documents.zinc
    annotator.do(zinc, mark(zinc, "Zinc"), mark(zinc, "melts", "Task"))
    admin.do(zinc, mark(zinc, "Zinc"))
    admin.act(project, "reopen", zinc)
    assert status_of(zinc) == "review" and draft(admin, zinc) == [("Material", "Zinc")]


def test_imported_gold_comes_through_a_review_unchanged(project, documents, reviewer):
    before = documents.tin.sets.get().items
    reviewer.act(project, "reopen", documents.tin)
    assert "Approved 1" in reviewer.act(project, "approve", documents.tin)
    assert documents.tin.sets.get().items == before


def test_gold_made_elsewhere_is_not_replaced_by_older_decisions_unasked(text, reviewer, admin):
    approve(reviewer, text)
    decide(reviewer, text, picked=[DRY])
    admin.do(text, mark(text, "air"))
    assert approve(reviewer, text).json()["error"]["code"] == "gold_changed"
    assert approve(reviewer, text, replace_gold=True).status_code == 200
    assert quoted(text, admin.fetch(text)["entries"]) == [TIN, METAL, DRY]


def test_only_full_agreement_with_no_question_is_approved_in_bulk(
    project, text, documents, reviewer, annotator, teammate
):
    for person in (annotator, teammate):
        person.do(documents.zinc, mark(documents.zinc, "Zinc"))
        person.do(documents.iron)
    annotator.send(documents.iron, "comments", text="Is rust a material?")
    reviewer.post(f"/projects/{project.pk}/review/agreed/")
    assert [status_of(d) for d in (documents.zinc, documents.iron, text)] == [
        "gold",
        *["review"] * 2,
    ]
    assert gold_of(documents.zinc) == [("Material", "Zinc")]


def test_a_project_can_have_one_annotators_work_reviewed_too(project, documents, annotator, admin):
    configure(project, review_all=True)
    assert annotator.do(documents.zinc)["status"] == "review"
    assert admin.do(documents.iron)["status"] == "gold"


def test_the_agreement_page_leads_from_a_pair_to_its_documents(
    project, text, documents, reviewer, annotator, teammate
):
    configure(project, annotators=1)
    annotator.do(documents.zinc, mark(documents.zinc, "Zinc"))
    decide(reviewer, text, picked=[DRY])
    approve(reviewer, text)
    url = f"/projects/{project.pk}/agreement/"
    assert "Measuring agreement" in reviewer.get(url).text
    work()
    figures = reviewer.get(url).context
    assert figures["overall"] == pytest.approx(
        {"exact": 2 / 3, "overlapping": 2 / 3, "relations": 1}
    )
    against_gold = {name: cells[-1] for name, cells in figures["grid"]}
    assert against_gold["annotator"]["pair"].documents == 1
    assert [cell["value"] for cell in against_gold.values()] == pytest.approx([1, 2 / 3])
    page = reviewer.get(url, {"first": "teammate", "second": ""}).text
    assert text.review_url() in page and "2 of 5" in page


def test_the_dashboard_counts_each_document_once_and_the_golds_types(
    project, text, reviewer, annotator
):
    annotator.do(text, *common(text))
    approve(reviewer, text)
    approve(reviewer, text)
    figures = reviewer.get(f"/projects/{project.pk}/dashboard/").context
    done = [(one.name, one.done, one.reviewed) for one in figures["people"]]
    assert done == [("annotator", 1, 0), ("reviewer", 0, 1), ("teammate", 1, 0)]
    assert [row[:2] for row in figures["spans"] + figures["links"]] == [
        ("Material", 3),
        ("Hyponym-of", 1),
    ]
