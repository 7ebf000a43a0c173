"""The Celery app: `glossator worker` runs it."""

import gc
import os
from typing import Any

import django
from celery import signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
django.setup()

from annotator.services import broker, jobs  # noqa: E402
from workers import loaded_models, presence, runner  # noqa: E402

app = broker.celery_app()
# What is loaded by now stays for good, and would slow each full collection in a large job.
gc.freeze()


@app.task(name=broker.RUN_JOB)
def run_job(job_id: int) -> None:
    with presence.working_on(job_id):
        runner.run(job_id)


@signals.celeryd_after_setup.connect
def _arrive(sender: str, **details: Any) -> None:
    presence.arrive(sender, list(app.amqp.queues.consume_from))


@signals.worker_ready.connect
def _warm_up(**details: Any) -> None:
    if jobs.QUEUES["suggest"] in app.amqp.queues.consume_from:
        loaded_models.warm_up()


@signals.worker_shutting_down.connect
def _stop_working(**details: Any) -> None:
    runner.stopping.set()


@signals.worker_shutdown.connect
def _leave(sender: Any, **details: Any) -> None:
    presence.leave(sender.hostname)
