"""Who gets which document."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.models import Assignment, Role
from annotator.services import projects, queue
from annotator.services.access import Member
from mlcore.annotations import Span
from mlcore.documents import Document
from tests.annotator.conftest import Person
from tests.annotator.team import add, configure, gold_of, mark, status_of, work


def let_time_pass():
    soon = Assignment.objects.filter(expires_at__isnull=False)
    soon.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_each_person_keeps_their_document_and_nobody_else_gets_it(
    project, annotator, teammate, reviewer
):
    people = annotator, teammate, reviewer, annotator
    assert [one.next_document(project) for one in people] == ["zinc", "iron", None, "zinc"]


def test_a_document_goes_to_as_many_as_the_project_asks_for(project, annotator, teammate, reviewer):
    configure(project, annotators=2)
    people = annotator, teammate, reviewer
    assert [one.next_document(project) for one in people] == ["zinc", "zinc", "iron"]


@pytest.mark.django_db(transaction=True)
def test_people_who_ask_at_the_same_moment_never_share_a_slot(project):
    configure(project, annotators=2)
    add(project, *(f"Text {n}." for n in range(3)))
    members = [
        Member(Person(f"p{n}", project, "annotator").user, project, Role.ANNOTATOR)
        for n in range(12)
    ]

    def take(member):
        try:
            return queue.take_next(member)
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        taken = list(pool.map(take, members))
    assert [taken.count(pk) for pk in set(taken)] == [2] * 6 and None in taken


def test_a_sample_gets_more_people_and_no_suggestions(project, annotator):
    configure(project, annotators=2, sample_percent=25, blind_sample=True)
    documents = add(project, *(f"Tin number {n}." for n in range(60)))
    blind = {d for d in documents if "agreement" in annotator.fetch(d)["suggestions"]["message"]}
    assert 8 <= len(blind) <= 22
    for document in documents[:20]:
        assert annotator.do(document)["status"] == ("started" if document in blind else "gold")


def test_abandoned_work_returns_to_the_queue_and_is_kept(project, documents, annotator, teammate):
    assert annotator.next_document(project) == "zinc"
    annotator.edit(documents.zinc, 0, (None, zinc := mark(documents.zinc, "Zinc")))
    let_time_pass()
    assert teammate.next_document(project) == "zinc"
    assert annotator.fetch(documents.zinc)["entries"] == [zinc]
    assert annotator.next_document(project) == "iron"
    let_time_pass()
    teammate.get(f"/projects/{project.pk}/next/")
    assert status_of(documents.iron) == "new"


def test_what_is_assigned_comes_first_waits_for_that_person_and_never_runs_out(
    project, documents, reviewer, annotator, teammate
):
    page = reviewer.act(project, "assign", documents.iron, documents.tin, people=annotator.user.pk)
    assert "Assigned 1 document. Left as gold" in page
    let_time_pass()
    assert [one.next_document(project) for one in (annotator, teammate)] == ["iron", "zinc"]
    assert teammate.do(documents.iron)["status"] == "started"
    assert annotator.do(documents.iron)["status"] == "review"


def test_many_documents_are_assigned_by_a_job_and_can_be_returned(project, reviewer, annotator):
    add(project, *(f"Text {n}." for n in range(120)))
    url = f"/projects/{project.pk}/documents/act/?name=added"
    reviewer.post(url, {"action": "assign", "everything": "on", "people": annotator.user.pk})
    work()
    assert "Yours to do <b>120</b>" in annotator.get(project.get_absolute_url()).text
    reviewer.post(url, {"action": "unassign", "everything": "on"})
    work()
    assert projects.status_counts(project)["new"] == 122


def test_a_skipped_document_goes_to_someone_else_with_its_reason(
    project, documents, annotator, teammate, reviewer
):
    assert annotator.send(documents.zinc, "skip", text=" ").status_code == 400
    answer = annotator.send(documents.zinc, "skip", text="Not <b>English</b>").json()
    assert answer["next_to_do"] == documents.iron.pk
    assert annotator.do(documents.iron)["next_to_do"] is None
    assert (
        teammate.next_document(project) == "zinc" and not teammate.fetch(documents.zinc)["comments"]
    )
    assert "Not &lt;b&gt;English" in reviewer.get(f"/projects/{project.pk}/review/").text


def test_a_question_reaches_the_reviewer_and_its_answer_the_asker_alone(
    project, documents, annotator, teammate, reviewer
):
    zinc = documents.zinc
    assert annotator.send(zinc, "comments", text="A metal?", place=[0, 99]).status_code == 400
    annotator.send(zinc, "comments", text="A metal?", place=[0, 4])
    (asked,) = reviewer.fetch(zinc, "review/")["comments"]
    assert teammate.send(zinc, "resolve", comment=asked["id"]).status_code == 404
    reviewer.post(f"/projects/{project.pk}/comments/{asked['id']}/", {"answer": "Yes."})
    (answer,) = annotator.fetch(zinc)["comments"]
    assert (answer["text"], answer["place"]) == ("Yes. (On “A metal?”)", [0, 4])
    assert "Yes." in annotator.get(project.get_absolute_url()).text
    assert "Yes." not in teammate.get(project.get_absolute_url()).text


def test_a_removed_members_slots_are_freed_and_their_work_counts(
    project, documents, admin, annotator, teammate, django_capture_on_commit_callbacks
):
    configure(project, annotators=2)
    annotator.do(documents.zinc, mark(documents.zinc, "Zinc"))
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(f"/projects/{project.pk}/members/{annotator.user.pk}/", {"remove": ""})
    assert status_of(documents.iron) == "new"
    teammate.do(documents.zinc)
    state = admin.fetch(documents.zinc, "review/")["suggestions"]
    assert list(state["said"].values()) == [["annotator"]]


def test_changed_settings_reach_the_documents_under_way(project, documents, admin, annotator):
    def ask_for(annotators):
        data = {"annotators": annotators, "sample_percent": 100, "hold_days": 3}
        return admin.post(f"/projects/{project.pk}/settings/team/", data, follow=True).text

    assert "greater than or equal to 1" in ask_for(0)
    ask_for(2)
    annotator.do(documents.zinc)
    ask_for(1)
    assert status_of(documents.zinc) == "review" and gold_of(documents.zinc) is None
    ask_for(2)
    assert admin.next_document(project) == "zinc"


def test_work_imported_for_two_members_can_be_marked_done_and_reviewed(
    project, reviewer, annotator, teammate
):
    for person, name in ((annotator, "Material"), (teammate, "Task")):
        items = (Span(id="T1", type=name, fragments=((0, 4),)),)
        (lead,) = add(project, Document("lead", "Lead.", items), gold=False, member=person.user)
    reviewer.act(project, "mark_done", lead)
    lead.refresh_from_db()
    assert (lead.status, lead.opinions, lead.differences) == ("review", 2, 2)
