"""How the site is running: its workers, its queues and its broker."""

import logging
import socket
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min

from annotator.models import Job, Worker
from annotator.services import broker, jobs

QUEUE_NAMES = tuple(dict.fromkeys(jobs.QUEUES.values()))

logger = logging.getLogger(__name__)


@dataclass
class Queue:
    name: str
    workers: int
    running: int = 0
    waiting: int = 0
    oldest: datetime | None = None


def has_worker_here(queue: str) -> bool:
    return (
        jobs.live_workers().filter(queue=queue, name__endswith=f"@{socket.gethostname()}").exists()
    )


def worker_counts() -> dict[str, int]:
    counts = Counter(jobs.live_workers().values_list("queue", flat=True))
    return {name: counts[name] for name in QUEUE_NAMES}


def describe_worker(name: str, device: str, job_id: int | None) -> None:
    changed = Worker.objects.filter(name=name).exclude(device=device, job_number=job_id)
    if changed.exists():
        changed.update(device=device, job_number=job_id)


def queues() -> list[Queue]:
    found = {name: Queue(name, count) for name, count in worker_counts().items()}
    unfinished = Job.objects.filter(state__in=Job.OPEN_STATES)
    groups = unfinished.values_list("kind", "parameters__queue", "state")
    for kind, named, state, count, oldest in groups.annotate(Count("pk"), Min("created_at")):
        queue = found[named or jobs.QUEUES[kind]]
        if state == Job.State.RUNNING:
            queue.running += count
        else:
            queue.waiting += count
            queue.oldest = min(oldest, queue.oldest or oldest)
    return list(found.values())


def broker_answers() -> bool:
    try:
        with broker.celery_app().connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:  # Each transport has errors of its own.
        logger.warning("The broker does not answer: %s", error)
        return False
    return True
