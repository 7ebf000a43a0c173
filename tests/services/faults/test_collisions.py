"""Several processes, or people, at the same thing at once."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.load.annotator import RefusedError
from tests.services.faults.lab import CLAIM, NEW_DOCUMENTS, PATIENCE, Worker, discrepancies, saving
from tests.site import wait_for


def test_a_job_delivered_twice_runs_once_and_a_worker_that_was_given_up_on_writes_no_more(lab):
    project = lab.add_project()
    lab.worker.set_trap("hold", NEW_DOCUMENTS)
    project.import_gold(600)
    lab.worker.wait_until_held()
    half_way = project.call("documents", "sets")
    lab.call("deliver_again", project.jobs("import")[0]["id"])
    other = Worker(lab.site, "other", "transfer").start()

    def is_handed_on():
        project.call("fall_silent", "import", attempt=1)
        lab.call("sweep")
        return project.jobs("import")[0]["attempt"] == 2

    try:
        # The export is behind the copy in the queue.
        project.export()
        assert project.outcomes("export") == [("done", 1)]
        (job,) = project.jobs("import")
        assert (job["state"], job["attempt"]) == ("running", 1)
        assert project.call("documents", "sets") == half_way

        wait_for(is_handed_on, PATIENCE)
        done = project.ended("import")
    finally:
        other.kill()
    lab.worker.clear_traps()
    # The first worker takes this once it has given up the import.
    project.export()
    assert project.outcomes("export") == [("done", 1)] * 2
    assert project.jobs("import") == done and done[0]["state"] == "done"
    assert project.call("documents", "sets", status="gold") == [1] * 616


def test_of_admins_who_retrain_at_once_one_starts_it_and_the_others_are_told(lab):
    project = lab.add_project()
    admins, together = [project.visitor("admin") for _ in range(4)], threading.Barrier(4)
    # So that the training cannot end before the last of them is heard.
    lab.worker.set_trap("hold", CLAIM)

    def retrain(admin):
        together.wait()
        try:
            return project.train(admin).status_code
        except RefusedError as error:
            assert "already under way" in str(error)
            return error.response.status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(retrain, admins)) == [202, 409, 409, 409]
    lab.worker.clear_traps()
    assert project.outcomes("train") == [("done", 1)]
    assert project.call("versions") == [1]


def test_no_save_on_sqlite_fails_during_a_large_import_its_indexing_or_a_training(sqlite_lab):
    project, arrivals = sqlite_lab.add_project(documents=4), sqlite_lab.add_project()
    annotators = [project.annotator() for _ in range(4)]
    with saving(annotators, pause=0.2) as failures:
        arrivals.import_gold(3500)
        assert arrivals.outcomes("import") == [("done", 1)]
        project.train()
        assert project.outcomes("train") == [("done", 1)]
        # The last few are left for the first search.
        wait_for(lambda: len(arrivals.call("documents", "sets", indexed=False)) <= 100, PATIENCE)
    assert failures == [] and discrepancies(annotators) == []
    assert len(arrivals.call("documents", "sets")) == 3516


def test_a_team_that_saves_finishes_and_reviews_at_once_on_postgres_never_deadlocks(postgres_lab):
    project = postgres_lab.add_project(documents=24, model=True, annotators=2)
    project.admin.post(f"{project.path}models/preannotate/")
    project.ended("preannotate")
    annotators = [project.annotator() for _ in range(8)]
    reviewers = [project.visitor("reviewer") for _ in range(3)]

    def annotate(annotator):
        while annotator.document:
            annotator.save()
            annotator.save()
            annotator.finish()

    def review(reviewer):
        """All go for the same document."""
        last_round = all(shift.done() for shift in shifts)
        page = reviewer.get(f"{project.path}review/next/").url
        if "/documents/" not in page:
            return last_round
        api = f"/api/v1/documents/{page.split('/')[-3]}/review/"
        draft = reviewer.get(api).json()
        name = uuid.uuid4().hex
        span = {"kind": "span", "id": name, "type": "Task", "fragments": [[0, 2]]}
        operations = [{"id": name, "after": span}]
        batch = {"batch": name, "base_revision": draft["revision"], "operations": operations}
        try:
            saved = reviewer.post(f"{api}edits/", json=batch).json()
            reviewer.post(f"{api}finish/", json={"revision": saved["revision"]})
        except RefusedError as error:
            assert error.response.status_code == 409, error
        return False

    with ThreadPoolExecutor(11) as pool:
        shifts = [pool.submit(annotate, annotator) for annotator in annotators]
        reviews = [pool.submit(wait_for, partial(review, one), PATIENCE) for one in reviewers]
    for shift in (*shifts, *reviews):
        shift.result()
    assert postgres_lab.postgres.deadlocks() == 0
    assert discrepancies(annotators) == []
    turns = project.call("documents", "assignments", name__regex=r"-\d+$")
    approved = project.call("documents", "assignments", name__regex=r"-\d+$", status="gold")
    assert max(turns) == 2 and approved == [2] * turns.count(2)
