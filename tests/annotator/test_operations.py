"""The health check, and the page of workers, queues and jobs."""

from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from annotator.models import Job, Worker
from annotator.services import jobs, operations, removal
from workers import device, runner


@pytest.fixture
def owner(outsider):
    outsider.user.is_superuser = True
    outsider.user.save()
    return outsider


def failed(project, kind=Job.Kind.EXPORT, key=""):
    job = jobs.claim(jobs.enqueue(project, kind, {"format": "jsonl"}, key=key).pk)
    jobs.fail(job, "The disk is <full>.")
    return job


def retry(owner, job):
    return owner.post(f"/operations/jobs/{job.pk}/retry/", follow=True).text


def test_only_the_database_fails_the_health_check(client, db):
    def broken(*arguments):
        raise OperationalError("password hunter2 was refused")

    jobs.announce_worker("one", ["suggest", "transfer"])
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["status"]) == (200, "degraded")
    jobs.announce_worker("two", ["train"])
    assert client.get("/healthz").json()["status"] == "ok"
    with connection.execute_wrapper(broken):
        answer = client.get("/healthz")
    assert (answer.status_code, answer.json()) == (503, {"status": "down"})


def test_the_page_shows_workers_devices_queues_and_errors(project, owner):
    jobs.announce_worker("gone@old", ["transfer"])
    Worker.objects.update(heard_at=timezone.now() - timedelta(minutes=5))
    jobs.announce_worker("busy@new", ["train"])
    operations.describe_worker("busy@new", device.described("cpu"), 77)
    failed(project)
    jobs.enqueue(project, Job.Kind.SUGGEST, {"queue": "train"})
    jobs.claim(jobs.enqueue(project, Job.Kind.AUDIT, {}).pk)
    page = owner.get("/operations/")
    counts = [(q.name, q.workers, q.running, q.waiting) for q in page.context["queues"]]
    assert counts == [("suggest", 0, 0, 0), ("transfer", 0, 0, 0), ("train", 1, 1, 1)]
    for words in ("On job 77", "CPU, ", "Silent", "The disk is &lt;full&gt;."):
        assert words in page.text
    assert "does not answer" not in page.text
    assert [job.kind for job in owner.get("/operations/?show=failed").context["page"]] == ["export"]


def test_a_device_that_is_not_there_is_named():
    assert "cuda:63 is not available" in device.described("cuda:63")


def test_a_retried_job_runs_and_its_earlier_attempt_cannot_write(project, owner):
    job = failed(project)
    assert "queued again" in retry(owner, job)
    assert "Only a job that failed" in retry(owner, job)
    again = jobs.claim(job.pk)
    with pytest.raises(jobs.JobLostError):
        jobs.report(job)
    jobs.release(again)
    runner.run(job.pk)
    job.refresh_from_db()
    assert (job.state, job.error) == ("done", "") and job.result["file"]


def test_a_retry_that_would_clash_is_refused(project, owner):
    job, rename = failed(project, key="same"), failed(project, Job.Kind.RENAME)
    jobs.enqueue(project, Job.Kind.EXPORT, {}, key="same")
    assert "already doing the same" in retry(owner, job)
    assert "must wait" in retry(owner, rename)
    failed(project, Job.Kind.RENAME)
    assert "renamed since" in retry(owner, rename)
    removal.delete_project(project)
    assert "is deleted" in retry(owner, job)
    assert not Job.objects.filter(state__in=Job.OPEN_STATES).exists()
