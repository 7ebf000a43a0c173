"""The life of a job: queued, claimed by one worker, reported on, and ended once.

Every write by a worker names its attempt, so one that was given up on can change nothing.
"""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Job, Project, Worker
from annotator.models.prepared import prepared
from annotator.services import broker

QUEUES = {
    "suggest": "suggest",
    "preview": "transfer",
    "import": "transfer",
    "export": "transfer",
    "train": "train",
    "preannotate": "train",
    "rank": "train",
    "audit": "train",
    "load": "transfer",
    "index": "transfer",
    "bulk": "transfer",
    "rename": "transfer",
    "agreement": "transfer",
    "consistency": "transfer",
}
TIME_LIMITS = {
    "suggest": timedelta(hours=1),
    "transfer": timedelta(hours=6),
    "train": timedelta(hours=48),
}
MAX_ATTEMPTS = 3
HEARTBEAT = timedelta(seconds=5)
SILENCE = timedelta(seconds=60)

Progress = Callable[[float, str], None]
Handler = Callable[[Job, Progress], None]


class JobLostError(Exception):
    """The job was cancelled, or handed to another worker."""


def enqueue(
    project: Project,
    kind: Job.Kind,
    parameters: dict[str, Any],
    user: User | None = None,
    key: str = "",
) -> Job:
    """Queue a job, or give the open one that has the same `key`."""
    find_or_add = partial(
        Job.objects.filter(state__in=Job.OPEN_STATES).get_or_create,
        key=key or uuid.uuid4().hex,
        defaults={"project": project, "kind": kind, "parameters": parameters, "created_by": user},
    )
    try:
        job, created = find_or_add()
    except IntegrityError:
        # The job that took the key first has ended before it could be read.
        job, created = find_or_add()
    if created:
        transaction.on_commit(lambda: _send(job), robust=True)
    return job


def is_open(key: str) -> bool:
    return bool(_open_with(key))


def holds_up_others(job: Job) -> bool:
    """Whether a job of another kind is waiting in its queue."""
    kinds = [kind for kind, queue in QUEUES.items() if queue == QUEUES[job.kind]]
    return (
        Job.objects.filter(state=Job.State.QUEUED, kind__in=kinds).exclude(kind=job.kind).exists()
    )


def send_again(job_id: int) -> None:
    """Have the next sweep send a job whose message is known to be lost."""
    Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(heard_at=timezone.now() - SILENCE)


def cancel(job: Job) -> None:
    still_open = Job.objects.filter(pk=job.pk, state__in=Job.OPEN_STATES)
    still_open.update(state=Job.State.CANCELLED, heard_at=timezone.now())


@transaction.atomic
def claim(job_id: int) -> Job | None:
    """Of the workers that are told of a job, one gets it."""
    job = Job.objects.select_for_update().filter(pk=job_id, state=Job.State.QUEUED).first()
    if job:
        job.state, job.attempt, job.heard_at = Job.State.RUNNING, job.attempt + 1, timezone.now()
        job.deadline = job.heard_at + TIME_LIMITS[QUEUES[job.kind]]
        job.progress, job.stage, job.seconds_left, job.curves = 0, "", None, []
        job.save()
    return job


def report(job: Job) -> None:
    """Store the job's progress, which also shows that its worker lives."""
    news = {name: getattr(job, name) for name in ("progress", "stage", "seconds_left", "curves")}
    if not _held(job).update(heard_at=timezone.now(), **news):
        raise JobLostError


@contextmanager
def checkpoint(job: Job) -> Iterator[None]:
    """What is written inside commits only while this attempt holds the job."""
    with transaction.atomic():
        report(job)
        yield


@contextmanager
def finishing(job: Job) -> Iterator[dict[str, Any]]:
    """What is written inside commits with the job's end, or not at all. Fill in the result."""
    with transaction.atomic():
        if not _held(job).update(state=Job.State.DONE, progress=1, heard_at=timezone.now()):
            raise JobLostError
        yield job.result
        Job.objects.filter(pk=job.pk).update(result=_storable(job.result))


def fail(job: Job, message: str, result: dict[str, Any] | None = None) -> None:
    _held(job).update(
        state=Job.State.FAILED,
        error=_storable(message),
        result=_storable(result or {}),
        heard_at=timezone.now(),
    )


def release(job: Job) -> None:
    """Put back a job whose worker is stopping, to be sent again by the next sweep."""
    _held(job).update(state=Job.State.QUEUED, heard_at=timezone.now() - SILENCE)


def try_again(job: Job, cause: str) -> None:
    """For a failure that may pass."""
    if job.attempt < MAX_ATTEMPTS:
        release(job)
    else:
        fail(job, f"It was tried {job.attempt} times. {cause}")


def sweep() -> None:
    """End the jobs that cannot finish, and send again those that may have been lost."""
    now = timezone.now()
    running = Job.objects.filter(state=Job.State.RUNNING)
    running.filter(deadline__lt=now).update(state=Job.State.FAILED, error="It ran out of time.")
    silent = running.filter(heard_at__lt=now - SILENCE)
    silent.filter(attempt__gte=MAX_ATTEMPTS).update(
        state=Job.State.FAILED,
        error=f"Its worker stopped on each of {MAX_ATTEMPTS} attempts, perhaps for lack of memory.",
    )
    silent.update(state=Job.State.QUEUED)
    waiting = Job.objects.filter(state=Job.State.QUEUED, heard_at__lt=now - SILENCE)
    # With no worker to take them, copies would only pile up in the broker.
    kinds = [kind for kind in Job.Kind if has_worker(kind)]
    for job in waiting.filter(kind__in=kinds).order_by("pk"):
        if not broker.wake(_queue_of(job), job.pk):
            break
        waiting.filter(pk=job.pk).update(heard_at=now)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heard_at__gt=timezone.now() - 4 * HEARTBEAT)


def has_worker(kind: Job.Kind) -> bool:
    return live_workers().filter(queue=QUEUES[kind]).exists()


def announce_worker(name: str, queues: list[str]) -> None:
    now = timezone.now()
    Worker.objects.bulk_create(
        [Worker(name=name, queue=queue, heard_at=now) for queue in queues],
        update_conflicts=True,
        unique_fields=["name", "queue"],
        update_fields=["heard_at"],
    )


def retire_worker(name: str) -> None:
    Worker.objects.filter(name=name).delete()


@prepared
def _open_with(key: str) -> "QuerySet[Job, int]":
    return Job.objects.filter(key=key, state__in=Job.OPEN_STATES).values_list("pk", flat=True)


def _send(job: Job) -> None:
    if not broker.wake(_queue_of(job), job.pk):
        send_again(job.pk)


def _storable(value: Any) -> Any:
    """A message may quote a NUL from a file, and PostgreSQL refuses to store one."""
    if isinstance(value, dict):
        return {key: _storable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(inner) for inner in value]
    return value.replace("\x00", "␀") if isinstance(value, str) else value


def _queue_of(job: Job) -> str:
    """A job that would hold up others of its kind may name another queue."""
    return str(job.parameters.get("queue", QUEUES[job.kind]))


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
