"""Work on a whole project's annotations: indexing, actions in bulk, renames and reports."""

from annotator.models import Job
from annotator.services import agreement, bulk, consistency, indexing, jobs, renaming
from workers.handlers.results import with_result


def _index(job: Job, progress: jobs.Progress) -> None:
    """It goes to the back of the queue for any job that a person is waiting for."""
    whole = indexing.take_all(job.project, progress, stop=lambda: jobs.holds_up_others(job))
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
