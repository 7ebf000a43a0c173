"""Waking a worker. A message that is lost costs only time, as the sweeper sends it again."""

import logging
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from celery import Celery

RUN_JOB = "glossator.run_job"

logger = logging.getLogger(__name__)


@cache
def celery_app() -> "Celery":
    # Most requests and commands queue nothing, and need not pay for this import.
    from celery import Celery

    app = Celery("glossator")
    app.config_from_object("django.conf:settings", namespace="CELERY")
    return app


def wake(queue: str, job_id: int) -> bool:
    try:
        celery_app().send_task(RUN_JOB, args=[job_id], queue=queue)
    except Exception as error:
        logger.warning("The broker did not take job %s, so it waits: %s", job_id, error)
        return False
    return True
