"""Training again: by itself as gold arrives, and never on unchanged data."""

import pytest
from django.core.management import call_command
from msgspec.structs import replace

from annotator.models import Document, Job, Project
from annotator.services import jobs, schemas, training
from tests.annotator.made_versions import ZINC, add_gold, made_version
from workers import runner


@pytest.fixture
def trained(project):
    add_gold(project, range(12))
    made_version(project, preset="classic")
    return project


@pytest.fixture
def order(project, admin):
    def post(**body):
        url = f"/api/v1/projects/{project.pk}/training/"
        return admin.post(url, {"preset": "classic", **body}, "application/json")

    return post


def test_unchanged_data_is_refused_by_page_api_and_command(trained, admin, order, capsys):
    said = "version 1 has the same gold, schema and choices, and is live"
    page = admin.post(f"/projects/{trained.pk}/models/", {"preset": "classic"})
    assert said in page.text
    answer = order()
    assert (answer.status_code, answer.json()["error"]["code"]) == (409, "unchanged")
    call_command("train", trained.name, preset="classic")
    assert said in capsys.readouterr().out
    assert not Job.objects.exists()
    assert order(force=True).status_code == 202


def retyped(project, **changes):
    schemas.save_type(project, replace(project.schema.spans[0], **changes), is_new=False)


CHANGES = {
    "new gold": lambda project: add_gold(project, [99]),
    "corrected gold": lambda project: add_gold(project, [0], (ZINC,), replace=True),
    "a rule": lambda project: retyped(project, event=True),
    "a text for the word vectors": lambda project: Document.objects.create(project=project),
    "lost files": lambda project: (training.folder_of(project.active_model) / "weights").unlink(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_whatever_shapes_the_model_is_a_change(trained, order, change):
    CHANGES[change](trained)
    assert order().status_code == 202


def test_other_choices_are_a_change_unless_the_recipe_ignores_them(trained, order):
    retyped(trained, colour="#123456")
    assert order(terms=["zinc"], encoder="a/b").json()["error"]["code"] == "unchanged"
    assert order(preset="quick").status_code == 202


def test_the_job_sees_through_a_change_that_was_taken_back(trained, order):
    add_gold(trained, [0], (ZINC,), replace=True)
    add_gold(trained, [0], replace=True)
    order()
    runner.run(Job.objects.get().pk)
    assert "Nothing was trained" in Job.objects.get().result["summary"]


@pytest.fixture
def every_three(trained):
    Project.objects.update(retrain_every=3, gold_when_trained=13)
    trained.refresh_from_db()
    return trained


def test_imported_and_finished_gold_start_a_training_with_the_live_choices(
    every_three, annotator, documents, django_capture_on_commit_callbacks
):
    add_gold(every_three, [20])
    for document in (documents.zinc, documents.iron):
        assert not Job.objects.filter(kind="train").exists()
        with django_capture_on_commit_callbacks(execute=True):
            annotator.finish(document, 0)
    assert Job.objects.get(kind="train").parameters["preset"] == "classic"


@pytest.mark.parametrize("end", [jobs.cancel, lambda job: jobs.fail(jobs.claim(job.pk), "No.")])
def test_after_a_cancel_or_a_failure_it_waits_for_as_much_gold_again(every_three, end):
    add_gold(every_three, range(20, 23))
    end(Job.objects.get())
    add_gold(every_three, range(23, 25))
    assert Job.objects.count() == 1
    add_gold(every_three, [25])
    assert Job.objects.count() == 2


def test_a_project_with_no_model_waits_for_enough_gold(project):
    Project.objects.update(retrain_every=1)
    project.refresh_from_db()
    add_gold(project, range(8))
    assert not Job.objects.exists()
    add_gold(project, [8])
    assert Job.objects.get().parameters["preset"] == "quick"
