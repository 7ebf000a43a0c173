"""Annotating texts that are in no project. The test's own process is the worker."""

import time

import pytest

from annotator.models import Job
from annotator.services import jobs, raw_texts, schemas
from tests.annotator import team
from tests.annotator.api_scene import Script
from tests.mlcore.marked_text import SCHEMA, toy_document
from tests.toy_model import add_version
from workers import runner

TEXT = toy_document("sodium", "Na", "wax").text


@pytest.fixture
def lead(admin, project, toy_model):
    schemas.change(project, lambda old: SCHEMA)
    add_version(project, toy_model)
    jobs.announce_worker("test", ["suggest"])
    return Script(admin, project)


@pytest.fixture
def while_waiting(monkeypatch):
    """Have a function run in place of each pause."""

    def install(function):
        clock = type("Clock", (), {"monotonic": time.monotonic, "sleep": lambda _: function()})
        monkeypatch.setattr(raw_texts, "time", clock)

    return install


def test_the_live_model_answers_with_todays_type_names_and_nothing_is_kept(lead, while_waiting):
    lead.result(lead.ok("POST", "schema/spans/rename/?name=Material", {"to": "Stuff"}))
    while_waiting(team.work)
    found = lead.ok("POST", "annotate/", {"texts": ["", TEXT]})
    assert (found["version"], found["items"][0]) == (1, [])
    spans = [one for one in found["items"][1] if one["kind"] == "span"]
    assert ("Stuff", "sodium") in [(s["type"], TEXT[slice(*s["fragments"][0])]) for s in spans]
    assert "Kind-of" in {one["type"] for one in found["items"][1]}
    assert not Job.objects.filter(kind="suggest").exists()


@pytest.mark.parametrize("texts", [[], ["a"] * 51, ["a" * 10_001] * 2, ["\0"]])
def test_texts_past_the_limits_are_refused(lead, texts):
    lead.refused("POST", "annotate/", {"texts": texts})


def test_a_project_with_no_model_says_so(admin, project):
    assert "Train" in Script(admin, project).refused("POST", "annotate/", {"texts": [TEXT]})


def test_the_wait_ends_with_a_reason_when_the_worker_is_silent_broken_or_gone(
    lead, project, while_waiting, monkeypatch
):
    def reason():
        return lead.refused("POST", "annotate/", {"texts": [TEXT]}, status=503)

    project.versions.update(folder="lost")
    while_waiting(lambda: runner.run(Job.objects.get(kind="suggest").pk))
    assert "damaged" in reason()
    monkeypatch.setattr(raw_texts, "PATIENCE_SECONDS", 0)
    assert "No worker answered" in reason()
    assert not Job.objects.filter(kind="suggest").exists()
    jobs.retire_worker("test")
    assert "No worker is running" in reason()


def test_a_third_caller_is_turned_away_so_that_annotators_keep_their_threads(lead, while_waiting):
    statuses = []

    def call_again():
        statuses.append(lead.call("POST", "annotate/", {"texts": [TEXT]}).status_code)
        team.work()

    while_waiting(call_again)
    call_again()
    assert statuses == [503, 200, 200]
