"""Waking a worker. A message that is lost costs only time, as the sweeper sends it again."""

import logging
import time
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from celery import Celery

RUN_JOB = "glossator.run_job"
_REST_SECONDS = 5

logger = logging.getLogger(__name__)
# Set for as long as the broker fails.
_next_try: float | None = None


@cache
def celery_app() -> "Celery":
    # Most requests and commands queue nothing, and need not pay for this import.
    from celery import Celery

    app = Celery("glossator")
    app.config_from_object("django.conf:settings", namespace="CELERY")
    return app


def wake(queue: str, job_id: int) -> bool:
    """A frozen broker takes seconds to fail, so after that only one caller at a time tries it."""
    global _next_try
    if _next_try is not None:
        if time.monotonic() < _next_try:
            return False
        _next_try = time.monotonic() + _REST_SECONDS
    try:
        celery_app().send_task(RUN_JOB, args=[job_id], queue=queue)
    except Exception as error:
        logger.warning("The broker did not take job %s, so it waits: %s", job_id, error)
        _next_try = time.monotonic() + _REST_SECONDS
        return False
    _next_try = None
    return True
