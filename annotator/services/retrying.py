"""Running a job again that failed or was cancelled."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotator.models import Job
from annotator.services import jobs
from mlcore.errors import UserError

RETRIABLE = (Job.State.FAILED, Job.State.CANCELLED)


@transaction.atomic
def retry(job: Job) -> None:
    """Its attempts go on counting, so that a worker that still has an earlier one cannot write."""
    project = job.project.locked()
    if project.removed_at:
        raise UserError(f"{project} is deleted. Restore it first.")
    if job.kind == Job.Kind.RENAME:
        if project.jobs.filter(kind=job.kind, pk__gt=job.pk).exists():
            raise UserError("Types have been renamed since. Do it again on the Schema page.")
        if (
            project.jobs.filter(state__in=Job.OPEN_STATES)
            .exclude(kind__in=Job.ROUTINE_KINDS)
            .exists()
        ):
            raise UserError(f"A rename must wait until the other jobs of {project} have ended.")
    # Its time of last sending is put back, so that the next sweep sends it.
    fresh = {"error": "", "result": {}, "progress": 0, "heard_at": timezone.now() - jobs.SILENCE}
    ended = Job.objects.filter(pk=job.pk, state__in=RETRIABLE)
    try:
        queued = ended.update(state=Job.State.QUEUED, **fresh)
    except IntegrityError as error:
        raise UserError("A later job is already doing the same.") from error
    if not queued:
        raise UserError("Only a job that failed or was cancelled can be retried.")
