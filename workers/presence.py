"""What every worker does beside its jobs: say that it lives, and sweep up after those that died.

The sweep runs on a thread and not on Celery beat, so that it needs no broker and no free worker.
"""

import logging
import threading
from itertools import count

from django.db import close_old_connections

from annotator.services import housekeeping, indexing, jobs
from workers import runner

_BEATS_BETWEEN_TIDYING = 720

logger = logging.getLogger(__name__)


def arrive(name: str, queues: list[str]) -> None:
    threading.Thread(target=_beat, args=(name, queues), daemon=True).start()


def leave(name: str) -> None:
    runner.stopping.set()
    jobs.retire_worker(name)


def _beat(name: str, queues: list[str]) -> None:
    for beat in count(1):
        try:
            close_old_connections()
            jobs.announce_worker(name, queues)
            runner.keep_alive()
            jobs.sweep()
            if jobs.QUEUES["index"] in queues:
                indexing.request_where_behind()
            if beat % _BEATS_BETWEEN_TIDYING == 0:
                housekeeping.tidy()
        except Exception:
            logger.exception("A heartbeat failed. The next one follows as usual.")
        if runner.stopping.wait(jobs.HEARTBEAT.total_seconds()):
            return
