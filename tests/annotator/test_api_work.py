"""What the pages do, done by a script."""

import io
import zipfile

import pytest
from django.contrib.auth import authenticate
from django.test import Client

from annotator.services import bulk
from mlcore.documents import Document
from tests.annotator import team
from tests.annotator.api_scene import Script
from tests.annotator.made_versions import add_doubt, add_gold, made_version, mislabelling

LEAD = [("a.txt", b"Lead is soft."), ("a.ann", b"T1\tMetal 0 4\tLead\n")]


@pytest.fixture
def lead(admin, project):
    return Script(admin, project)


def named(schema, section, name):
    return next((one for one in schema[section] if one["name"] == name), None)


def test_a_change_of_settings_keeps_what_it_does_not_name(lead, annotator, documents):
    lead.ok("PATCH", "", {"guidelines": "Mark metals."})
    assert lead.ok("PATCH", "", {"name": "Alloys"})["guidelines"] == "Mark metals."
    lead.ok("PATCH", "settings/team/", {"annotators": 2, "review_all": True})
    annotator.do(documents.zinc)
    assert team.status_of(documents.zinc) == "started"
    assert lead.ok("PATCH", "settings/team/", {"annotators": 1})["review_all"]
    assert [row["name"] for row in lead.rows("review/")] == ["zinc"]
    assert "annotators" in lead.refused("PATCH", "settings/team/", {"annotators": 0})
    lead.ok("PATCH", "settings/loop/", {"blind_held_out": True})
    lead.ok("PATCH", "settings/loop/", {"retrain_every": 20})
    assert list(lead.read("settings/loop/").values()) == [20, True, False]


def test_a_deleted_project_is_listed_and_restored(lead):
    lead.ok("DELETE", "")
    assert (lead.rows("/projects/"), lead.rows("/projects/deleted/")[0]["name"]) == ([], "Metals")
    assert lead.ok("POST", "restore/")["documents"]["gold"] == 1


def test_members_come_by_name_or_by_link_and_the_last_admin_stays(lead, admin):
    new = {"username": "newcomer", "role": "reviewer", "password": "annealing-furnace-7"}
    assert "too short" in lead.refused("POST", "members/", new | {"password": "tin"})
    key = lead.ok("POST", "members/", new)["id"]
    assert authenticate(username="newcomer", password=new["password"])
    assert Client().get(lead.ok("POST", f"members/{key}/reset-link/")["link"]).status_code == 302
    lead.ok("PATCH", f"members/{key}/", {"role": "annotator"})
    assert [one["role"] for one in lead.rows("members/")] == ["admin", "annotator"]
    lead.ok("DELETE", f"members/{key}/")
    assert [one["username"] for one in lead.rows("people/")] == ["admin"]
    assert "needs an admin" in lead.refused("DELETE", f"members/{admin.user.pk}/")
    invitation = lead.ok("POST", "invitations/", {"role": "reviewer"})
    assert lead.rows("invitations/") == [invitation]
    assert Client().get(invitation["link"]).status_code == 200
    lead.ok("DELETE", f"invitations/{invitation['id']}/")
    assert Client().get(invitation["link"]).status_code == 410


def test_a_change_of_a_type_keeps_the_rest_of_it(lead):
    roles = [{"name": "Theme", "allowed": ["Material"]}]
    heat = named(
        lead.ok("POST", "schema/spans/", {"name": "Heat/1", "roles": roles}), "spans", "Heat/1"
    )
    assert (heat["event"], heat["roles"][0]["allowed"]) == (True, ["Material"])
    lead.ok("POST", "schema/attributes/", {"name": "Sure", "values": ["yes", "no"]})
    before = lead.read("schema/")
    for section, name, change in (
        ("spans", "Heat/1", {"label": "Heating"}),
        ("relations", "Synonym-of", {"short": "="}),
        ("relations", "Hyponym-of", {"allowed": [{"sources": ["Task"], "targets": []}]}),
        ("attributes", "Sure", {"targets": ["Task"]}),
    ):
        after = lead.ok("PATCH", f"schema/{section}/?name={name}", change)
        assert named(after, section, name) == named(before, section, name) | change
    lead.ok("DELETE", "schema/attributes/?name=Sure")
    assert lead.read("schema/")["attributes"] == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "two words"}, "space"),
        ({"name": "Task"}, "already"),
        ({"name": "Tool", "symmetric": True}, "no such field"),
        ({"name": "Tool", "colour": "red"}, "colour"),
        ({"name": "Tool", "roles": [{"name": "Theme", "allowed": ["Metal"]}]}, "Metal"),
    ],
)
def test_a_type_obeys_the_rules_of_its_page(lead, fields, message):
    assert message in lead.refused("POST", "schema/spans/", fields)


def test_types_are_renamed_merged_and_retired(lead, documents):
    lead.result(lead.ok("POST", "schema/spans/rename/?name=Material", {"to": "Metal"}))
    assert team.gold_of(documents.tin) == [("Metal", "Tin")]
    assert "Merge" in lead.refused("POST", "schema/spans/rename/?name=Metal", {"to": "Task"})
    lead.result(lead.ok("POST", "schema/spans/rename/?name=Metal", {"to": "Task", "merge": True}))
    assert team.gold_of(documents.tin) == [("Task", "Tin")]
    for retired in (True, False):
        schema = lead.ok("POST", "schema/spans/retire/?name=Task", {"retired": retired})
        assert named(schema, "spans", "Task")["retired"] == retired


def test_a_term_list_is_replaced_and_removed(lead):
    files = {"file": ("terms.tsv", b"zinc\t\netching\tprocess\n"), "type": "Material"}
    assert lead.ok("POST", "terms/", files=files) == {"count": 2}
    assert [tuple(row.values()) for row in lead.rows("terms/")] == [
        ("zinc", "Material"),
        ("etching", "Process"),
    ]
    lead.ok("DELETE", "terms/")
    assert lead.rows("terms/") == []


def test_bulk_actions_take_ids_or_a_filter_and_many_become_a_job(
    lead, project, annotator, documents, monkeypatch
):
    def act(action, **order):
        return lead.ok("POST", "documents/actions/", {"action": action, **order})

    assert act("assign", documents=[documents.iron.pk], people=["annotator"])["job"] is None
    worker = Script(annotator, project)
    assert [row["name"] for row in worker.rows("documents/?status=mine")] == ["iron"]
    assert worker.ok("POST", "documents/next/") == {"document": documents.iron.pk}
    for order in ({}, {"documents": []}, {"documents": [], "filter": {}}):
        lead.refused("POST", "documents/actions/", {"action": "delete", **order})
    monkeypatch.setattr(bulk, "AT_ONCE", 1)
    job = act("delete", filter={"name": "in"})["job"]
    assert lead.result(job) == {"summary": "Deleted 2 documents."}
    act("restore", documents=[lead.rows("documents/deleted/")[0]["id"]])
    assert [row["name"] for row in lead.rows("documents/")] == ["iron", "tin"]


def test_history_leads_to_an_earlier_state_and_a_correction_moves_the_work(
    lead, annotator, documents
):
    zinc = documents.zinc
    annotator.edit(zinc, 0, (None, mark := team.mark(zinc, "melts")))
    annotator.edit(zinc, 1, (mark, None))
    last, first = lead.rows(f"/documents/{zinc.pk}/history/")
    assert first["details"] == ["Added Material “melts”"]
    assert lead.rows(f"/documents/{zinc.pk}/history/?before={last['when']}") == [first]
    assert lead.rows(f"/documents/{zinc.pk}/history/?before=2000-01-01T00:00:00-22:16") == []
    lead.refused("GET", f"/documents/{zinc.pk}/history/?before=9999-12-31T23:00:00-05:00")
    own = f"/documents/{zinc.pk}/sets/{first['set']}/"
    assert lead.read(f"{own}?revision=1")["entries"] == [mark]
    lead.refused("POST", f"{own}restore/", {"revision": 3}, status=404)
    assert lead.ok("POST", f"{own}restore/", {"revision": 1})["revision"] == 3
    new = lead.ok("POST", f"/documents/{zinc.pk}/text/", {"text": "Hot\r\nZinc melts.\n"})
    state = Script(annotator).read(f"documents/{new['document']}/")
    assert (state["text"], state["entries"][0]["fragments"]) == ("Hot\r\nZinc melts.\n", [[10, 15]])


def test_a_team_is_measured_answered_and_approved(lead, project, annotator, teammate, documents):
    team.configure(project, annotators=2)
    for person, words in ((annotator, "Iron"), (teammate, "rusts")):
        person.do(documents.zinc, team.mark(documents.zinc, "Zinc"))
        person.do(documents.iron, team.mark(documents.iron, words))
    assert [row["name"] for row in lead.rows("review/?worst_first=true")] == ["iron", "zinc"]
    assert lead.read("agreement/")["result"] is None
    team.work()
    (pair,) = lead.read("agreement/")["result"]["pairs"]
    assert pair["counts"]["exact"]["Material"] == {"tp": 1, "fp": 1, "fn": 1}
    annotator.send(documents.iron, "comments", text="Rust too?")
    (asked,) = lead.rows("review/comments/")
    answer = {"comment": asked["id"], "answer": "No."}
    lead.ok("POST", f"/documents/{asked['document']}/resolve/", answer)
    assert Script(annotator, project).rows("comments/")[0]["text"].startswith("No.")
    assert lead.ok("POST", "review/approve-agreed/")["summary"] == "Approved 1 document."
    figures = lead.read("dashboard/")
    assert (figures["documents"]["gold"], figures["span_types"]) == (2, {"Material": 2})
    assert [one["done"] for one in figures["people"]] == [2, 2, 0]


def test_an_uneven_phrase_is_found_fixed_and_taken_back(lead, project):
    (bare,) = team.add(project, Document("bare", "We like Tin.", ()))
    lead.ok("POST", "consistency/")
    team.work()
    assert lead.read("consistency/")["result"]["partial"]["rows"][0]["phrase"] == "Tin"
    (place,) = [one for one in lead.rows("places/?phrase=Tin") if not one["types"]]
    assert place["context"] == ["We like ", "Tin", "."]
    order = {"phrase": "Tin", "to": "Material", "places": [place["key"]]}
    assert "Metal" in lead.refused("POST", "fixes/", order | {"to": "Metal"})
    fix = lead.ok("POST", "fixes/", order)
    found = lead.rows("search/?phrase=tin&type=Material&gold=true")
    assert [(one["name"], one["hits"][0]["place"]) for one in found] == [
        ("tin", [0, 3]),
        ("bare", [8, 11]),
    ]
    assert lead.ok("POST", f"fixes/{fix['id']}/undo/") == {"left": 0}
    assert (team.gold_of(bare), lead.rows("fixes/")[0]["undone"]) == ([], True)


def test_files_are_previewed_imported_as_a_members_work_and_exported(lead, annotator):
    paths = ["soft/a.txt", "soft/a.ann"]
    lead.refused("POST", "imports/", files={"files": LEAD, "paths": paths[:1]})
    preview = lead.ok("POST", "imports/", files={"files": LEAD, "paths": paths})
    run, order = f"imports/{preview['id']}/run/", {"becomes": "member", "member": "annotator"}
    assert "queued" in lead.refused("POST", run, order)
    assert lead.result(preview)["new_types"] == ["Metal"]
    assert "becomes" in lead.refused("POST", run, {"member": "annotator"})
    lead.result(lead.ok("POST", run, order))
    assert lead.read("exports/plan/?member=annotator&folder=soft")["documents"] == 1
    export = lead.ok("POST", "exports/", {"member": "annotator"})
    assert "file" not in lead.result(export)
    with zipfile.ZipFile(io.BytesIO(lead.read(f"exports/{export['id']}/file/"))) as archive:
        assert archive.read("soft/a.ann") == LEAD[1][1]


def test_files_with_errors_need_skip_bad_and_a_cancelled_import_adds_nothing(lead):
    preview = lead.ok("POST", "imports/", files={"files": [*LEAD, ("b.jsonl", b"{")]})
    assert lead.result(preview)["errors"] == 1
    assert b"b.jsonl" in lead.read(f"jobs/{preview['id']}/problems/")
    assert "skip_bad" in lead.refused("POST", f"imports/{preview['id']}/run/")
    job = lead.ok("POST", f"imports/{preview['id']}/run/", {"skip_bad": True})
    assert lead.ok("POST", f"jobs/{job['id']}/cancel/")["state"] == "cancelled"
    assert [one["id"] for one in lead.rows("jobs/?state=cancelled")] == [job["id"]]
    assert (team.work(), lead.read("documents/")["count"]) == ([], 3)


def test_versions_are_scored_compared_and_made_live(lead, project):
    add_gold(project, range(40))
    made_version(project)
    made_version(project, mislabelling)
    assert [(one["live"], one["held_back"]) for one in lead.rows("models/")] == [
        (False, True),
        (True, False),
    ]
    scored = lead.read("models/2/scores/?against=1")
    (gain,) = [one for one in scored["gains"] if (one["part"], one["type"]) == ("spans", "")]
    assert (gain["change"], {one["f1"] for one in scored["scores"]}) == (-1, {0})
    errors = lead.read("models/2/errors/?gold=Process&page_size=2")
    assert errors["count"] == scored["held_out"] > 2
    assert errors["results"][1]["predicted"] == {
        "type": "Task",
        "ends": [[[17, 24]]],
        "words": ["etching"],
    }
    assert lead.ok("POST", "models/2/activate/")["live"]
    assert lead.read("training/")["live"]["version"] == 2


def test_a_likely_mistake_is_listed_and_dismissed(lead, project):
    add_gold(project, range(1))
    add_doubt(project.documents.get(name="d0"))
    (one,) = lead.rows("mistakes/?kind=label")
    assert (one["gold"]["words"], one["confidence"]) == (["Zinc oxide"], 0.9)
    lead.ok("PATCH", f"mistakes/{one['id']}/", {"dismissed": True})
    assert (lead.rows("mistakes/"), len(lead.rows("mistakes/?dismissed=true"))) == ([], 1)
