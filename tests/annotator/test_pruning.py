"""Automatic retraining deletes old versions of its own, and none that anyone needs."""

import os
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from annotator.models import Job, SuggestionSet
from annotator.services import housekeeping, jobs, pruning, training
from tests.annotator.made_versions import add_gold, made_version
from workers import runner


@pytest.fixture
def retrain(project, monkeypatch):
    """Runs a training's job, in which only the fitting is left out."""
    monkeypatch.setattr(pruning, "NEWEST_KEPT", 2)
    add_gold(project, range(16))

    def fit(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(training, "register", lambda version: None)
            return made_version(project)

    monkeypatch.setattr(training, "fit", fit)

    def run(times=1, by=None):
        for _ in range(times):
            job = jobs.enqueue(project, Job.Kind.TRAIN, {"preset": "quick", "force": True}, by)
            runner.run(job.pk)
        project.refresh_from_db()
        return project.versions.latest("number")

    return run


def numbers(project):
    return sorted(project.versions.values_list("number", flat=True))


def test_an_old_version_goes_with_its_files_and_suggestions(project, retrain, documents):
    second = retrain(2)
    SuggestionSet.objects.create(document=documents.zinc, version=second, entries_json="{}")
    retrain()
    assert default_storage.exists(second.folder)
    retrain(3)
    assert numbers(project) == [1, 5, 6]
    assert not default_storage.exists(second.folder)
    assert not SuggestionSet.objects.exists()
    assert all(default_storage.listdir(one.folder)[1] for one in project.versions.all())


def test_what_a_person_trained_stays(project, retrain, admin):
    retrain()
    retrain(by=admin.user)
    made_version(project)  # As the command does, with no job.
    retrain(4)
    assert numbers(project) == [1, 2, 3, 6, 7]


def test_the_first_at_each_doubling_of_the_gold_stays(project, retrain):
    retrain(2)
    add_gold(project, range(16, 32))
    retrain(4)
    assert numbers(project) == [1, 3, 5, 6]


def test_the_live_version_and_the_one_before_outlast_those_held_back(project, retrain, monkeypatch):
    live = retrain(3)
    worse = training.gating.Verdict(live.pk, False, "It is worse.")
    monkeypatch.setattr(training.gating, "judge", lambda version: worse)
    retrain(4)
    assert (project.active_model, numbers(project)) == (live, [1, 2, 3, 6, 7])


@pytest.mark.parametrize(
    ("kind", "state", "stays"),
    [
        ("suggest", "queued", True),
        ("preannotate", "running", True),
        ("preannotate", "failed", True),
        ("preannotate", "done", False),
        ("rank", "cancelled", False),
    ],
)
def test_a_version_stays_while_a_job_may_need_it(project, retrain, kind, state, stays):
    project.jobs.create(kind=kind, state=state, key="a", parameters={"version": retrain(2).pk})
    retrain(3)
    assert (2 in numbers(project)) == stays


def test_work_that_came_from_a_deleted_version_stays_whole(project, retrain, annotator, documents):
    span = {"kind": "span", "id": "s1", "type": "Material", "fragments": [[0, 4]]}
    span |= {"origin": "accepted", "model": retrain(2).number}
    annotator.edit(documents.zinc, 0, (None, span))
    assert retrain(3).number == 5 and 2 not in numbers(project)
    assert annotator.fetch(documents.zinc)["entries"] == [span]
    assert annotator.edit(documents.zinc, 1, (span, None)).status_code == 200


def test_a_host_drops_its_copies_of_deleted_versions_and_stray_files(project, retrain, settings):
    def scratch(name):
        return Path(settings.SCRATCH_DIR, name.replace("/", "%2F"))

    kept, gone, stray = map(scratch, (retrain().folder, "models/1/gone", "killed-upload"))
    for folder in (kept, gone):
        folder.mkdir()
    stray.touch()
    os.utime(stray, (0, 0))
    housekeeping.tidy()
    assert [path.exists() for path in (kept, gone, stray)] == [True, False, False]
