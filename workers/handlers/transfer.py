"""Previews, imports and exports."""

from collections.abc import Callable

from annotator.models import Job
from annotator.services import jobs, transfers


def _with_result(run: Callable[[Job, jobs.Progress], transfers.Result]) -> jobs.Handler:
    def handle(job: Job, progress: jobs.Progress) -> None:
        outcome = run(job, progress)
        with jobs.finishing(job) as result:
            result.update(outcome)

    return handle


HANDLERS: dict[Job.Kind, jobs.Handler] = {
    Job.Kind.PREVIEW: _with_result(transfers.run_preview),
    Job.Kind.IMPORT: _with_result(transfers.run_import),
    Job.Kind.EXPORT: _with_result(transfers.run_export),
}
