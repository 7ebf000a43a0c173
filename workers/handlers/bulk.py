"""Running the live model over a project's open documents."""

from annotator.models import Job
from annotator.services import jobs, preannotating, suggesting
from mlcore.wording import counted
from workers.handlers.suggesting import suggestion_sets


def _preannotate(job: Job, progress: jobs.Progress) -> None:
    """What is stored is not made again, so a stopped job goes on where it was."""
    version = job.project.versions.get(pk=job.parameters["version"])
    total = preannotating.open_documents(job.project).count()
    done = total - preannotating.waiting_for(version).count()
    for batch in preannotating.batches(version):
        progress(done / max(total, 1), f"{done:,} of {counted(total, 'document')}")
        sets = suggestion_sets(batch, version)
        with jobs.checkpoint(job):
            suggesting.store(sets)
        done += len(batch)
    with jobs.finishing(job) as result:
        result.update(
            summary=f"Version {version.number} has suggestions for {counted(done, 'document')}."
        )


HANDLERS: dict[Job.Kind, jobs.Handler] = {Job.Kind.PREANNOTATE: _preannotate}
