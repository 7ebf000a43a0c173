"""What every worker does beside its jobs: say that it lives, and sweep up after those that died.

The sweep runs on a thread and not on Celery beat, so that it needs no broker and no free worker.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.db import close_old_connections, connection

from annotator.services import housekeeping, indexing, jobs, operations
from workers import device, runner

# Soon after the start, since a laptop's server may never run for an hour.
_SECONDS_BEFORE_TIDYING, _SECONDS_BETWEEN_TIDYING = 300, 3600

logger = logging.getLogger(__name__)


@dataclass
class _State:
    device: str = ""
    job_id: int | None = None


_state = _State()


def arrive(name: str, queues: list[str]) -> None:
    threading.Thread(target=_find_device, daemon=True).start()
    threading.Thread(target=_beat, args=(name, queues), daemon=True).start()
    threading.Thread(target=_tidy, daemon=True).start()


def leave(name: str) -> None:
    runner.stopping.set()
    jobs.retire_worker(name)


@contextmanager
def working_on(job_id: int) -> Iterator[None]:
    _state.job_id = job_id
    try:
        yield
    finally:
        _state.job_id = None


def _find_device() -> None:
    _state.device = device.described(settings.DEVICE)


def _beat(name: str, queues: list[str]) -> None:
    while True:
        try:
            close_old_connections()
            jobs.announce_worker(name, queues)
            runner.keep_alive()
            operations.describe_worker(name, _state.device, _state.job_id)
            jobs.sweep()
            if jobs.QUEUES["index"] in queues:
                indexing.request_where_behind()
        except Exception:
            logger.exception("A heartbeat failed. The next one follows as usual.")
        if runner.stopping.wait(jobs.HEARTBEAT.total_seconds()):
            return


def _tidy() -> None:
    """Apart from the heartbeat, since purging a large project takes minutes."""
    pause = _SECONDS_BEFORE_TIDYING
    while not runner.stopping.wait(pause):
        try:
            housekeeping.tidy()
        except Exception:
            logger.exception("Tidying failed. It is tried again in an hour.")
        connection.close()
        pause = _SECONDS_BETWEEN_TIDYING
