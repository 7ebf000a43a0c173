"""Work on a whole project's annotations: indexing, actions in bulk, renames and reports."""

from annotator.models import Job
from annotator.services import agreement, bulk, consistency, indexing, jobs, renaming
from workers.handlers.results import with_result


def _index(job: Job, progress: jobs.Progress) -> None:
    """A few seconds at a time, so that no import waits for all of it."""
    whole = indexing.take_all(job.project, progress, most_rounds=30)
    with jobs.finishing(job):
        if not whole:
            indexing.request(job.project)


HANDLERS: dict[Job.Kind, jobs.Handler] = {
    Job.Kind.INDEX: _index,
    Job.Kind.BULK: with_result(bulk.run),
    Job.Kind.RENAME: with_result(renaming.run),
    Job.Kind.AGREEMENT: with_result(lambda job, on: agreement.measure(job.project, on)),
    Job.Kind.CONSISTENCY: with_result(lambda job, on: consistency.survey(job.project, on)),
}
