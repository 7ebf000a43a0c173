"""Going back: earlier states, corrected texts, and what was deleted."""

import re
from datetime import timedelta

from django.utils import timezone

from annotator.models import Document, Mention, Project
from annotator.services import gold, housekeeping, indexing, projects
from annotator.services.edit_wording import lines_for
from mlcore import documents as plain
from mlcore.annotations import Event, Span
from mlcore.edits import Operation
from tests.annotator.team import (
    REVIEW,
    add,
    approve,
    configure,
    correct,
    decide,
    gold_of,
    link,
    mark,
    quoted,
    status_of,
)


def long_ago(rows):
    rows.exclude(removed_at=None).update(removed_at=timezone.now() - timedelta(days=31))


def test_the_history_says_who_did_what_and_any_state_can_be_seen_and_restored(documents, annotator):
    zinc = documents.zinc
    first, second = mark(zinc, "Zinc"), mark(zinc, "Zinc", "Task")
    for revision, change in enumerate([(None, first), (first, second), (second, None)]):
        annotator.edit(zinc, revision, change)
    page = annotator.get(f"{zinc.get_absolute_url()}history/").text
    assert re.findall(r"<small>(.*?)</small>", page) == [
        "Removed Task “Zinc”",
        "Changed Material “Zinc” to Task “Zinc”",
        "Added Material “Zinc”",
    ]
    url = re.search(r'href="([^"]*revision=1)"', page)[1]
    assert '"type":"Material","fragments"' in annotator.get(url).text
    annotator.post(url)
    assert annotator.fetch(zinc)["entries"] == [first]
    annotator.post(url.replace("=1", "=3"))
    assert annotator.fetch(zinc)["entries"] == []
    assert annotator.get(url.replace("=1", "=9")).status_code == 404


def test_an_edit_whose_result_was_there_already_does_not_falsify_the_past(documents, annotator):
    zinc, span = documents.zinc, mark(documents.zinc, "Zinc")
    annotator.edit(zinc, 0, (None, span))
    annotator.edit(zinc, 0, (None, span))
    url = f"{zinc.get_absolute_url()}history/{zinc.sets.get().pk}/?revision=1"
    assert '"fragments"' in annotator.get(url).text


def test_imported_gold_can_be_restored_by_a_reviewer_and_not_seen_by_an_annotator(
    documents, reviewer, annotator
):
    tin = documents.tin
    url = f"{tin.get_absolute_url()}history/{tin.sets.get().pk}/?revision=1"
    reviewer.do(tin)
    assert annotator.get(url).status_code == annotator.post(url).status_code == 404
    reviewer.post(url)
    assert gold_of(tin) == quoted(tin, reviewer.fetch(tin)["entries"]) == [("Material", "Tin")]


def test_a_corrected_text_takes_the_work_the_gold_and_the_decisions_along(
    project, admin, annotator, teammate
):
    configure(project, annotators=2)
    (old,) = add(project, "Tinn is a metal.\nWe dry it.")
    both = mark(old, "Tinn"), mark(old, "metal"), link("Tinn", "metal")
    annotator.do(old, *both, mark(old, "dry", "Task"))
    teammate.do(old, *both, mark(old, "it"))
    decide(admin, old, picked=[("Task", "dry")], rejected=[("Material", "it")])
    approve(admin, old)

    new = correct(admin, old, "Note\r\nTin is a metal.\r\nWe dry it.")
    page = admin.get(f"{new.get_absolute_url()}history/").text
    assert new.text == "Note\nTin is a metal.\nWe dry it." and "touches 1 annotation" in page
    assert gold_of(new) == [("Material", "Tin"), ("Material", "metal"), ("Task", "dry")]
    assert ("Material", "it") in quoted(new, teammate.fetch(new)["entries"])
    state = admin.fetch(new, REVIEW)
    assert {item["id"] for item in state["suggestions"]["items"]} == {
        e["id"] for e in state["entries"]
    }
    assert (state["status"], [one["place"] for one in state["comments"]]) == ("review", [[5, 8]])
    assert admin.get(old.get_absolute_url()).url == new.get_absolute_url()
    assert "Before the text was corrected" in page and gold.count(project) == 2
    assert approve(admin, new).status_code == 200 and not admin.fetch(new, REVIEW)["comments"]


def test_a_tab_on_the_old_text_still_saves_and_rejections_hold(project, admin, annotator):
    offered = (Span(id="T1", type="Task", fragments=((7, 10),)),)
    (old,) = add(project, plain.Document("d", "Tin is dry.", offered), gold=False)
    key = next(i["id"] for i in annotator.fetch(old)["suggestions"]["items"] if i["type"] == "Task")
    annotator.edit(old, 0, (None, {"kind": "rejection", "id": key, "type": "Task"}))
    new = correct(admin, old, "Our Tin is dry.")
    assert annotator.edit(old, 1, (None, mark(old, "Tin"))).status_code == 200
    assert "Reload" in annotator.finish(old, 2).json()["error"]["message"]
    state = annotator.fetch(new)
    assert quoted(new, state["entries"]) == [("Material", "Tin")]
    (task,) = [item for item in state["suggestions"]["items"] if item["type"] == "Task"]
    assert task["id"] in {entry["id"] for entry in state["entries"]}


def test_a_text_that_is_unchanged_or_holds_a_nul_is_refused(documents, admin):
    url = f"{documents.zinc.get_absolute_url()}text/"
    assert "unchanged" in admin.post(url, {"text": "Zinc melts."}).text
    assert "Null characters" in admin.post(url, {"text": "Zinc\0"}).text


def test_a_deleted_document_is_gone_everywhere_until_it_is_restored(
    project, documents, admin, reviewer
):
    tin = documents.tin
    assert (
        reviewer.post(
            f"/projects/{project.pk}/documents/act/", {"action": "delete", "documents": tin.pk}
        ).status_code
        == 403
    )
    admin.act(project, "delete", tin)
    assert admin.get(tin.get_absolute_url()).status_code == 404
    assert list(gold.gold_documents(project)) == [] and gold.count(project) == 0
    assert admin.get(f"/projects/{project.pk}/dashboard/").context["spans"] == []
    assert not admin.get(f"/projects/{project.pk}/search/?phrase=tin").context["groups"]

    add(project, plain.Document("tin", tin.text))
    admin.act(project, "restore", tin)
    assert [one.name for one in gold.gold_documents(project)] == ["tin (restored)"]
    assert status_of(tin) == "gold" and gold_of(tin) == [("Material", "Tin")]


def test_a_deleted_project_can_be_restored_by_its_admin_alone(project, documents, admin, reviewer):
    admin.post(f"/projects/{project.pk}/delete/")
    assert reviewer.get(f"/api/v1/documents/{documents.tin.pk}/").status_code == 404
    projects.create("Metals")
    assert reviewer.post(f"/projects/{project.pk}/restore/").status_code == 404
    assert "Metals (restored)" in admin.post(f"/projects/{project.pk}/restore/", follow=True).text


def test_after_thirty_days_the_deleted_goes_for_good_and_nothing_else(project, documents, admin):
    tin = correct(admin, documents.tin, "Tin cries out.")
    correct(admin, documents.iron, "Iron rusts fast.")
    indexing.catch_up(project)
    admin.act(project, "delete", tin)
    housekeeping.tidy()
    assert Document.with_removed.count() == 5
    long_ago(Document.with_removed)
    housekeeping.tidy()
    assert sorted(Document.with_removed.values_list("name", flat=True)) == ["iron", "iron", "zinc"]
    assert not Mention.objects.exists() and project.type_counts.get().count == 0

    admin.post(f"/projects/{project.pk}/delete/")
    long_ago(Project.with_removed)
    housekeeping.tidy()
    assert not Project.with_removed.exists()


def test_a_repeated_role_is_told_without_its_number():
    heat, tin = (
        Span(id=key, type="T", fragments=(place,)) for key, place in (("a", (0, 4)), ("b", (5, 8)))
    )
    event = Event(id="e", type="T", trigger="a", arguments=(("Theme2", "b"),))
    lines, _ = lines_for([Operation("e", None, event)], "Heat tin", {"a": heat, "b": tin})
    assert lines == ["Added Theme “Heat” → “tin”"]
