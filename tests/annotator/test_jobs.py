from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.utils import timezone

from annotator.models import Job, ModelVersion
from annotator.services import broker, housekeeping, jobs, training
from workers import runner


@pytest.fixture
def job(project):
    return jobs.enqueue(project, Job.Kind.EXPORT, {"format": "brat"}, key="one")


def fall_silent(job):
    Job.objects.filter(pk=job.pk).update(heard_at=timezone.now() - 2 * jobs.SILENCE)


def state_of(job):
    return Job.objects.get(pk=job.pk).state


def test_a_key_has_one_open_job(project, job):
    assert jobs.enqueue(project, Job.Kind.EXPORT, {}, key="one") == job
    jobs.cancel(job)
    assert jobs.enqueue(project, Job.Kind.EXPORT, {}, key="one") != job


def test_a_job_delivered_twice_is_claimed_once(job):
    assert [bool(jobs.claim(job.pk)) for _ in range(2)] == [True, False]


def test_a_silent_workers_job_is_sent_again_and_that_worker_is_fenced_off(job):
    first = jobs.claim(job.pk)
    jobs.announce_worker("other", ["transfer"])
    spool = settings.DATA_DIR / "spool/transfer"
    before = set(spool.glob("*.json"))
    jobs.sweep()
    assert state_of(job) == "running"
    fall_silent(job)
    jobs.sweep()
    assert len(set(spool.glob("*.json")) - before) == 1
    assert jobs.claim(job.pk).attempt == 2
    with pytest.raises(jobs.JobLostError), jobs.finishing(first):
        pytest.fail("the first attempt got to write")


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(job):
    for _ in range(jobs.MAX_ATTEMPTS):
        assert jobs.claim(job.pk)
        fall_silent(job)
        jobs.sweep()
    job.refresh_from_db()
    assert job.state == "failed" and "3 attempts" in job.error


def test_a_job_that_the_database_keeps_failing_ends_with_that_reason(job, monkeypatch):
    def refused(job, progress):
        raise OperationalError("disk full")

    monkeypatch.setitem(runner.HANDLERS, Job.Kind.EXPORT, refused)
    states = []
    for _ in range(jobs.MAX_ATTEMPTS):
        runner.run(job.pk)
        runner.keep_alive()
        states.append(state_of(job))
    assert states == ["queued", "queued", "failed"]
    assert "3 times. The database" in Job.objects.get(pk=job.pk).error


def test_a_job_that_could_not_be_claimed_is_sent_again_by_the_next_sweep(job, monkeypatch):
    def refused(job_id):
        raise OperationalError("the database system is starting up")

    sent = []
    monkeypatch.setattr(jobs, "claim", refused)
    monkeypatch.setattr(broker, "wake", lambda queue, job_id: sent.append(job_id))
    jobs.announce_worker("one", ["transfer"])
    runner.run(job.pk)
    runner.keep_alive()
    jobs.sweep()
    assert sent == [job.pk]


def test_a_broker_that_failed_is_left_alone_for_a_while(monkeypatch):
    now, tries = 0, []

    def send_task(*arguments, **options):
        tries.append(now)
        if now < 60:
            raise TimeoutError

    monkeypatch.setattr(broker, "_next_try", None)
    monkeypatch.setattr(broker, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(broker.celery_app(), "send_task", send_task)
    answers = []
    for moment in (0, 1, 30, 31, 60, 61):
        now = moment
        answers.append(broker.wake("suggest", 1))
    assert tries == [0, 30, 60, 61] and answers == [False] * 4 + [True] * 2


def test_a_job_past_its_deadline_or_cancelled_stops_at_its_next_report(project, job):
    late, cancelled = jobs.claim(job.pk), jobs.claim(jobs.enqueue(project, Job.Kind.TRAIN, {}).pk)
    Job.objects.filter(pk=late.pk).update(deadline=timezone.now())
    jobs.sweep()
    jobs.cancel(cancelled)
    for stopped in (late, cancelled):
        with pytest.raises(jobs.JobLostError):
            jobs.report(stopped)


def test_an_export_is_downloaded_and_removed_after_its_time(project, job, reviewer):
    runner.run(job.pk)
    job.refresh_from_db()
    response = reviewer.get(f"/projects/{project.pk}/export/{job.pk}/")
    assert b"".join(response.streaming_content).startswith(b"PK")
    housekeeping.tidy()
    assert default_storage.exists(job.result["file"])
    Job.objects.update(heard_at=timezone.now() - housekeeping.KEEP_FILES - timedelta(hours=1))
    housekeeping.tidy()
    assert not default_storage.exists(job.result["file"])


def test_a_preview_says_when_no_worker_will_make_it(project, admin):
    files = [SimpleUploadedFile("a.txt", b"Fine.")]
    page = admin.post(f"/projects/{project.pk}/import/", {"files": files}, follow=True)
    assert "No worker is running" in page.text


def test_the_editor_is_told_why_there_are_no_suggestions(project, annotator, documents):
    def suggestions():
        answer = annotator.fetch(documents.zinc)["suggestions"]
        return f"{answer['state']}: {answer['message']}"

    assert (
        suggestions()
        == "unavailable: No suggestions yet. Training needs 10 gold documents: finish 9 more."
    )
    jobs.announce_worker("one", ["train"])
    first = jobs.enqueue(project, Job.Kind.TRAIN, {}, key=f"train-{project.pk}")
    project.jobs.update(progress=0.4)
    assert (
        suggestions() == "waiting: The first model is being trained to make suggestions: 40% done."
    )
    first.delete()
    training.register(ModelVersion(project=project, folder="models/gone"))
    assert suggestions().startswith("waiting: No suggestions: no worker is running")
    jobs.announce_worker("one", ["suggest"])
    assert suggestions() == "waiting: The model is reading this document."
    runner.run(Job.objects.get(key__startswith="suggest-").pk)
    assert suggestions().startswith("unavailable: No suggestions: the model failed")
