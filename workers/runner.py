"""Running one job: claiming it, reporting on it, and recording how it ended."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.db import connection

from annotator.models import Job
from annotator.services import jobs, outages, transfers
from mlcore.errors import UserError
from mlcore.formats import BadFilesError
from mlcore.progress import Pace
from workers.handlers import HANDLERS

_REPORT_SECONDS = 0.5

logger = logging.getLogger(__name__)
stopping = threading.Event()
_running: set[Job] = set()
# What the database could not take. Each heartbeat offers it again.
_unrecorded: deque[Callable[[], None]] = deque()


class _WorkerStoppingError(Exception):
    pass


def run(job_id: int) -> None:
    try:
        job = jobs.claim(job_id)
    except outages.DATABASE_FAILURES as error:
        logger.warning("Job %s could not be claimed, and will be tried again: %s", job_id, error)
        _unrecorded.append(partial(jobs.send_again, job_id))
        return
    if job is None:
        return
    _running.add(job)
    try:
        HANDLERS[Job.Kind(job.kind)](job, _Progress(job))
    except jobs.JobLostError:
        logger.info("The %s was cancelled or handed on.", job)
    except _WorkerStoppingError:
        _record(partial(jobs.release, job))
    except outages.DATABASE_FAILURES:
        logger.exception("The database failed during the %s, which will be tried again.", job)
        _unrecorded.append(partial(jobs.try_again, job, outages.CAUSE))
    except BadFilesError as error:
        remarks = [str(problem) for problem in error.problems[: transfers.MOST_SHOWN]]
        message = "Nothing was imported, because of these problems."
        _record(partial(jobs.fail, job, message, {"remarks": remarks}))
    except Exception as error:
        _record(partial(jobs.fail, job, _explained(error, job)))
    finally:
        _running.discard(job)


def keep_alive() -> None:
    """Report on the job in hand, which may be deep in a step that reports no progress."""
    for job in list(_running):
        with suppress(jobs.JobLostError):
            jobs.report(job)
    while _unrecorded:
        _unrecorded[0]()
        _unrecorded.popleft()


class _Progress:
    def __init__(self, job: Job) -> None:
        self.job, self.pace, self.reported, self.cut_off = job, Pace(), time.monotonic(), False

    def __call__(self, fraction: float, stage: str) -> None:
        self.job.progress, self.job.stage = fraction, stage
        if stopping.is_set():
            raise _WorkerStoppingError
        if time.monotonic() - self.reported > _REPORT_SECONDS:
            self.job.seconds_left = self.pace.seconds_left(time.monotonic(), fraction)
            self._report()
            self.reported = time.monotonic()

    def _report(self) -> None:
        """A restart of the database must not cost hours of training."""
        try:
            jobs.report(self.job)
            self.cut_off = False
        except outages.DATABASE_FAILURES as error:
            if connection.in_atomic_block:
                raise
            if not self.cut_off:
                logger.warning("The %s goes on without the database: %s", self.job, error)
            self.cut_off = True
            connection.close_if_unusable_or_obsolete()


def _explained(error: Exception, job: Job) -> str:
    # First, since the store's timeouts are also OSErrors, whose words name its address.
    if outages.is_of_store(error):
        logger.warning("The %s could not reach the store: %s", job, error)
        return f"{outages.STORE_CAUSE} Try again later."
    if isinstance(error, UserError | OSError):
        return str(error)
    logger.error("The %s failed.", job, exc_info=error)
    return f"An unexpected {type(error).__name__} occurred. The log has the details."


def _record(ending: Callable[[], None]) -> None:
    try:
        ending()
    except outages.DATABASE_FAILURES as error:
        logger.warning("The end of a job will be recorded later: %s", error)
        _unrecorded.append(ending)
