"""Running one job: claiming it, reporting on it, and recording how it ended."""

import logging
import threading
import time
from contextlib import suppress

from django.db import InterfaceError, OperationalError

from annotator.models import Job
from annotator.services import jobs, transfers
from mlcore.errors import UserError
from mlcore.formats import BadFilesError
from mlcore.progress import Pace
from workers.handlers import HANDLERS

_REPORT_SECONDS = 0.5

logger = logging.getLogger(__name__)
stopping = threading.Event()
_running: set[Job] = set()


class _WorkerStoppingError(Exception):
    pass


def run(job_id: int) -> None:
    job = jobs.claim(job_id)
    if job is None:
        return
    reported, pace = time.monotonic(), Pace()

    def progress(fraction: float, stage: str) -> None:
        nonlocal reported
        job.progress, job.stage = fraction, stage
        if stopping.is_set():
            raise _WorkerStoppingError
        if time.monotonic() - reported > _REPORT_SECONDS:
            job.seconds_left = pace.seconds_left(time.monotonic(), fraction)
            jobs.report(job)
            reported = time.monotonic()

    _running.add(job)
    try:
        HANDLERS[Job.Kind(job.kind)](job, progress)
    except jobs.JobLostError:
        logger.info("The %s was cancelled or handed on.", job)
    except _WorkerStoppingError:
        jobs.release(job)
    except (OperationalError, InterfaceError):
        logger.exception("The database failed during the %s. The sweeper will retry it.", job)
    except BadFilesError as error:
        remarks = [str(problem) for problem in error.problems[: transfers.MOST_SHOWN]]
        jobs.fail(job, "Nothing was imported, because of these problems.", {"remarks": remarks})
    except (UserError, OSError) as error:
        jobs.fail(job, str(error))
    except Exception as error:
        logger.exception("The %s failed.", job)
        jobs.fail(job, f"An unexpected {type(error).__name__} occurred. The log has the details.")
    finally:
        _running.discard(job)


def keep_alive() -> None:
    """Report on the job in hand, which may be deep in a step that reports no progress."""
    for job in list(_running):
        with suppress(jobs.JobLostError):
            jobs.report(job)
