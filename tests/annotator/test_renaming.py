"""Renaming, merging and retiring types that are in use."""

import pytest

from annotator.models import Job
from annotator.services import gold, projects
from mlcore.documents import Document
from tests.annotator.team import (
    REVIEW,
    add,
    approve,
    configure,
    decide,
    gold_of,
    mark,
    quoted,
    work,
)
from tests.mlcore.marked_text import SCHEMA, toy_document
from tests.toy_model import add_version

TOY = toy_document("sodium", "Na", "sand")


@pytest.fixture
def project(db):
    return projects.create("Toys", schema=SCHEMA)


@pytest.fixture
def change(project, admin):
    def post(old, section="spans", finish=True, **fields):
        url = f"/projects/{project.pk}/schema/{section}/rename/?name={old}"
        page = admin.post(url, fields, follow=True).text
        if finish:
            work()
        project.refresh_from_db()
        return page

    return post


def offered(person, document):
    person.fetch(document)
    work()
    state = person.fetch(document)
    decided = {entry["id"] for entry in state["entries"]}
    return [item for item in state["suggestions"]["items"] if item["id"] not in decided]


def test_a_renamed_type_keeps_its_annotations_looks_and_completeness(project, change, admin):
    (toy,) = add(project, TOY)
    old = project.schema.spans[0]
    change("Material", name="Stuff")
    change("Kind-of", "relations", name="Is-a")
    new = project.schema.spans[0]
    assert (new.name, new.key, new.colour) == ("Stuff", old.key, old.colour)
    assert "Material" not in project.schema_json and "Kind-of" not in project.schema_json
    (document,) = gold.gold_documents(project)
    names = {"Material": "Stuff", "Kind-of": "Is-a"}
    assert [i.type for i in document.items] == [names.get(i.type, i.type) for i in TOY.items]
    assert document.complete_for is None and admin.fetch(toy)["finished"]


def test_the_live_model_goes_on_under_the_new_names_and_rejections_hold(
    project, change, annotator, toy_model
):
    read, unread = add(project, Document("read", TOY.text), Document("unread", f"{TOY.text} "))
    add_version(project, toy_model)
    task = next(item for item in offered(annotator, read) if item["type"] == "Task")
    annotator.edit(read, 0, (None, {"kind": "rejection", "id": task["id"], "type": "Task"}))
    before = [item["type"] for item in offered(annotator, read)]
    names = {"Material": "Stuff", "Task": "Aim", "Kind-of": "Is-a"}
    for old, new in names.items():
        change(old, "relations" if old == "Kind-of" else "spans", name=new)
    after = sorted(names.get(name, name) for name in before)
    assert "Is-a" in after and sorted(item["type"] for item in offered(annotator, read)) == after
    assert sorted(item["type"] for item in offered(annotator, unread)) == sorted([*after, "Aim"])


def test_merging_settles_a_difference_and_keeps_the_reviewers_decisions(
    project, change, admin, annotator, teammate
):
    configure(project, annotators=2)
    (text,) = add(project, "Tin, wax and sand.")
    annotator.do(text, mark(text, "Tin"), mark(text, "wax", "Task"), mark(text, "sand", "Task"))
    teammate.do(text, mark(text, "Tin", "Task"))
    decide(admin, text, picked=[("Task", "wax")], rejected=[("Task", "sand")])
    assert "different kinds" in change("Task", name="Heat", merge="")
    assert "already a type" in change("Task", name="Material")
    change("Task", name="Material", merge="")
    state = admin.fetch(text, REVIEW)
    assert {e["id"] for e in state["entries"]} == {i["id"] for i in state["suggestions"]["items"]}
    approve(admin, text)
    assert gold_of(text) == [("Material", "Tin"), ("Material", "wax")]


@pytest.mark.parametrize("finished", [False, True])
def test_a_tab_from_before_the_rename_still_saves(project, change, annotator, finished):
    (text,) = add(project, "Tin and wax.")
    annotator.edit(text, 0, (None, tin := mark(text, "Tin")))
    change("Material", name="Stuff", finish=finished)
    longer = tin | {"fragments": [[0, 7]]}
    assert annotator.edit(text, 1, (tin, longer), (None, mark(text, "wax"))).status_code == 200
    work()
    assert quoted(text, annotator.fetch(text)["entries"]) == [
        ("Stuff", "Tin and"),
        ("Stuff", "wax"),
    ]


def test_a_cancelled_rename_loses_nothing_and_a_merge_completes_it(project, change):
    (toy,) = add(project, TOY)
    change("Task", name="Aim", finish=False)
    assert "under way" in change("Material", name="Stuff", finish=False)
    Job.objects.update(state="cancelled")
    assert project.schema.span_type("Task").retired and "Task" in dict(gold_of(toy))
    change("Task", name="Aim", merge="")
    (document,) = gold.gold_documents(project)
    assert "Aim" in dict(gold_of(toy)) and document.complete_for is None


def test_a_retired_type_stays_in_the_gold_and_is_not_suggested(
    project, change, annotator, toy_model
):
    toy, text = add(project, TOY, Document("new", TOY.text))
    add_version(project, toy_model)
    assert "Task" in {item["type"] for item in offered(annotator, text)}
    change("Task", retire="")
    assert "Task" in dict(gold_of(toy))
    assert "Task" not in {item["type"] for item in offered(annotator, text)}
