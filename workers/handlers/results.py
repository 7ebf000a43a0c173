"""A handler from a service that does its own writing, and gives a result to show."""

from collections.abc import Callable, Mapping
from typing import Any

from annotator.models import Job
from annotator.services import jobs


def with_result(run: Callable[[Job, jobs.Progress], Mapping[str, Any]]) -> jobs.Handler:
    def handle(job: Job, progress: jobs.Progress) -> None:
        outcome = run(job, progress)
        with jobs.finishing(job) as result:
            result.update(outcome)

    return handle
