"""Redis and PostgreSQL go away, and come back."""

import pytest

from benchmarks.load.annotator import RefusedError
from tests.services.faults.lab import (
    NEW_DOCUMENTS,
    PATIENCE,
    discrepancies,
    saving,
    settled_suggestions,
)
from tests.site import wait_for


@pytest.mark.parametrize("fault", ["stop", "freeze"])
def test_annotating_goes_on_without_redis_and_jobs_resume(postgres_lab, fault):
    project = postgres_lab.add_project(documents=20, model=True)
    getattr(postgres_lab.redis, fault)()
    annotators = [project.annotator() for _ in range(4)]
    for annotator in annotators:
        annotator.save()
        annotator.finish()
        assert annotator.suggestions()["state"] == "waiting"
    project.export()
    (job,) = project.jobs("export")
    # It counts as silent already, so the next sweep sends it.
    assert job["state"] == "queued" and job["heard_at"] < job["created_at"]

    postgres_lab.redis.start()
    assert project.outcomes("export") == [("done", 1)]
    assert all(settled_suggestions(annotator)["items"] for annotator in annotators)
    assert discrepancies(annotators) == []


def test_a_job_whose_message_died_with_redis_is_sent_again(postgres_lab):
    lab, project = postgres_lab, postgres_lab.add_project()
    lab.worker.kill()
    project.export()
    lab.redis.stop()
    lab.redis.start()
    project.call("fall_silent", "export")
    lab.worker.start()
    assert project.outcomes("export") == [("done", 1)]


def test_saves_and_a_training_outlast_a_restart_of_postgres(postgres_lab):
    lab, project = postgres_lab, postgres_lab.add_project(documents=5)
    annotators, late = [project.annotator() for _ in range(4)], project.annotator()
    project.train()
    trainer = lab.worker.trainer()
    trainer.suspend()
    with saving(annotators):
        lab.postgres.stop()
        with pytest.raises(RefusedError, match=r"503.*database"):
            late.save()
        with pytest.raises(RefusedError) as refused:
            late.get(project.path)
        assert "The database cannot be reached" in refused.value.response.text
        wait_for(lambda: lab.worker.has_logged("goes on without the database"), PATIENCE)
        lab.postgres.start()
    late.save()
    assert discrepancies([*annotators, late]) == []

    trainer.resume()
    assert project.outcomes("train") == [("done", 1)]
    assert project.call("versions") == [1]


def test_an_import_that_postgres_cut_off_is_completed_when_it_is_back(postgres_lab):
    lab, project = postgres_lab, postgres_lab.add_project()
    lab.worker.set_trap("hold", NEW_DOCUMENTS)
    project.import_gold(600)
    lab.worker.wait_until_held()
    lab.postgres.stop()
    lab.worker.clear_traps()
    wait_for(lambda: lab.worker.has_logged("will be tried again"), PATIENCE)

    lab.postgres.start()
    assert project.outcomes("import") == [("done", 2)]
    assert project.call("documents", "sets", status="gold") == [1] * 616
