"""Pre-annotation across several workers, with a real model."""

import pytest

from annotator.models import Job, Role, SuggestionSet
from annotator.services import jobs, preannotating, projects, suggesting
from annotator.services.access import Member
from tests.annotator import team
from tests.mlcore.marked_text import SCHEMA
from tests.toy_model import add_version
from workers import runner


@pytest.fixture
def leader(outsider, toy_model, monkeypatch):
    monkeypatch.setattr(preannotating, "_MOST_DOCUMENTS", 2)
    project = projects.create("Toys", outsider.user, SCHEMA)
    team.add(project, *(f"Warm the sand {n} times." for n in range(9)))
    add_version(project, toy_model)
    for name in ("one", "two", "three"):
        jobs.announce_worker(name, ["train"])
    return preannotating.request(Member(outsider.user, project, Role.ADMIN))


def test_helpers_read_each_other_document_once(leader, outsider, monkeypatch):
    store, stored = suggesting.store, []

    def store_while_a_helper_works(sets):
        stored.extend(one.document_id for one in sets)
        store(sets)
        if len(stored) == 2:
            runner.run(Job.objects.filter(preannotating.HELPERS).first().pk)

    monkeypatch.setattr(suggesting, "store", store_while_a_helper_works)
    runner.run(leader.pk)
    team.work()
    assert len(stored) == len(set(stored)) == 9
    assert [job.result["summary"] for job in Job.objects.order_by("pk")] == [
        "Version 1 has suggestions for 9 documents.",
        "It read 7 documents.",
        "It read 0 documents.",
    ]
    page = outsider.get(f"/projects/{leader.project_id}/models/").text
    assert "for 9 documents" in page and "It read" not in page


def test_the_leader_reads_what_a_dead_worker_took(leader):
    next(preannotating.shared_batches(leader.pk, leader.project.active_model))
    runner.run(leader.pk)
    assert SuggestionSet.objects.count() == 9


def test_cancelling_the_leader_stops_its_helpers(leader):
    preannotating.call_helpers(leader, 9)
    jobs.cancel(leader)
    assert len(team.work()) == 2 and not SuggestionSet.objects.exists()
