"""SIGKILL, of a worker in the middle of a job and of the web server."""

import signal
from itertools import filterfalse

from tests.services.faults.lab import (
    NEW_DOCUMENTS,
    PATIENCE,
    discrepancies,
    saving,
    settled_suggestions,
)
from tests.services.test_serve import is_gone
from tests.site import wait_for


def wait_for_crash(worker):
    assert worker.process.wait(PATIENCE) == -signal.SIGKILL


def test_a_killed_training_finishes_once_and_the_live_model_serves_meanwhile(lab):
    project = lab.add_project(documents=3, model=True)
    project.train()
    trainer = lab.worker.trainer()
    lab.worker.kill()
    wait_for(lambda: is_gone(trainer))

    found = settled_suggestions(project.annotator())
    assert found["model"] == 1 and found["items"]

    project.call("fall_silent", "train")
    lab.worker.start()
    assert project.outcomes("train") == [("done", 2)]
    assert project.call("versions") == [1, 2]


def test_a_killed_import_is_completed_with_no_document_twice(lab):
    project = lab.add_project()
    lab.worker.set_trap("crash-later", NEW_DOCUMENTS)
    project.import_gold(600)
    wait_for_crash(lab.worker)
    half_way = project.call("documents", "sets")
    assert 16 < len(half_way) < 616 and set(half_way) == {1}

    lab.worker.clear_traps()
    project.call("fall_silent", "import")
    lab.worker.start()
    assert project.outcomes("import") == [("done", 2)]
    assert project.call("documents", "sets", status="gold") == [1] * 616


def test_killed_bulk_prediction_gives_each_document_its_suggestions_once(lab):
    project = lab.add_project(documents=120, model=True)
    lab.worker.set_trap("crash-later", 'INTO "annotator_suggestionset"')
    project.admin.post(f"{project.path}models/preannotate/")
    wait_for_crash(lab.worker)
    assert set(project.call("documents", "suggestion_sets", status="new")) == {0, 1}
    assert settled_suggestions(project.annotator())["model"] == 1

    lab.worker.clear_traps()
    project.call("fall_silent", "preannotate")
    lab.worker.start()
    assert {state for state, _ in project.outcomes("preannotate")} == {"done"}
    assert project.call("documents", "suggestion_sets", status__in=["new", "started"]) == [1] * 120


def test_a_job_that_always_crashes_its_worker_fails_with_a_reason_and_the_next_one_runs(lab):
    project = lab.add_project()
    lab.worker.set_trap("crash", NEW_DOCUMENTS)
    project.import_gold(5)
    for _ in range(3):
        wait_for_crash(lab.worker)
        project.call("fall_silent", "import")
        lab.worker.start()
    assert project.outcomes("import") == [("failed", 3)]
    assert "stopped on each of 3 attempts" in project.admin.get(f"{project.path}import/").text
    assert len(project.call("documents", "sets")) == 16
    project.export()
    assert project.outcomes("export") == [("done", 1)]


def test_every_edit_that_a_killed_web_server_acknowledged_is_there_once(lab):
    project = lab.add_project(documents=16)
    annotators = [project.annotator() for _ in range(16)]
    with saving(annotators) as failures:
        for process in lab.site.children():
            process.kill()
        wait_for(lambda: failures)
    assert discrepancies(annotators) == []


def test_a_web_server_whose_main_process_is_killed_leaves_nothing_behind(sqlite_lab):
    annotator = sqlite_lab.add_project(documents=1).annotator()
    main, *workers = sqlite_lab.site.children()
    with saving([annotator]):
        main.kill()
        try:
            wait_for(lambda: all(map(is_gone, workers)))
        finally:
            for worker in filterfalse(is_gone, workers):
                worker.kill()
    assert workers and annotator.discrepancies() == []


def test_reading_back_notices_an_edit_that_is_repeated_or_lost(sqlite_lab):
    annotator = sqlite_lab.add_project(documents=1).annotator()
    annotator.save()
    annotator.save()
    (spans,) = annotator.acknowledged.values()
    last = spans.pop()
    assert "2 revisions for 1 edits" in annotator.discrepancies()[0]
    spans.append(last | {"id": "never-sent"})
    assert "lost never-sent" in annotator.discrepancies()[0]
