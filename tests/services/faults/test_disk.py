"""Files that are damaged, or cannot be written."""

import errno
import os
import resource
from contextlib import contextmanager, suppress

import psutil
import pytest

from benchmarks.load.annotator import RefusedError
from tests.services.faults.lab import CLAIM, PATIENCE, settled_suggestions
from tests.site import wait_for


@contextmanager
def no_room(processes):
    """A limit on the size of files fails writes as a full disk does, and needs no mount."""

    def limit(size):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(0)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


def test_a_damaged_model_is_named_as_the_cause_and_training_again_mends_it(lab):
    project = lab.add_project(documents=3, model=True)
    for path in project.call("live_folder").iterdir():
        if path.name != "manifest.json":
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    annotator = project.annotator()
    found = settled_suggestions(annotator)
    assert found["state"] == "unavailable" and "damaged. Train it again" in found["message"]
    annotator.save()
    project.admin.post(f"{project.path}models/preannotate/")
    assert any("damaged" in job["error"] for job in project.ended("preannotate"))
    for page in ("models/", "models/1/", "models/1/errors/"):
        project.admin.get(project.path + page)

    project.train()
    assert project.outcomes("train") == [("done", 1)]
    assert settled_suggestions(annotator)["model"] == 2
    assert annotator.discrepancies() == []


def test_a_save_on_a_full_disk_gets_a_clear_error_and_succeeds_when_there_is_room(lab):
    project = lab.add_project(documents=1)
    annotator = project.annotator()
    annotator.save()
    with (
        lab.postgres.short_of_room() if lab.postgres else no_room(lab.site.children()),
        pytest.raises(RefusedError, match=r"503.*disk is full"),
    ):
        for _ in range(1000):
            annotator.save()
    before = annotator.edit_count()
    annotator.save()
    assert annotator.edit_count() == before + 1 and annotator.discrepancies() == []


def test_an_upload_to_a_full_disk_says_so_and_succeeds_when_there_is_room(lab):
    project = lab.add_project()
    with no_room(lab.site.children()), pytest.raises(RefusedError, match="503") as refused:
        project.import_gold(5)
    assert "disk is full" in refused.value.response.text
    project.import_gold(5)
    assert project.outcomes("import") == [("done", 1)]


def test_a_job_on_a_full_disk_fails_with_the_reason_and_can_be_run_again(lab):
    project = lab.add_project()
    # Once the job is claimed, since on SQLite that needs room too.
    lab.worker.set_trap("hold", CLAIM)
    project.export()
    lab.worker.wait_until_held()
    with no_room([psutil.Process(lab.worker.process.pid)]):
        lab.worker.clear_traps()
        wait_for(
            lambda: project.jobs("export")[0]["error"] or lab.worker.has_logged("recorded later"),
            PATIENCE,
        )
    (job,) = project.ended("export")
    assert job["state"] == "failed" and os.strerror(errno.EFBIG) in job["error"]
    project.export()
    assert project.outcomes("export") == [("failed", 1), ("done", 1)]
