"""Annotating texts that are in no project: a worker runs the live model, and the caller waits."""

import threading
import time
from collections.abc import Sequence

import msgspec

from annotator.models import Job, ModelVersion
from annotator.services import jobs
from annotator.services.access import Member
from mlcore.annotations import Item
from mlcore.errors import UserError

# People who open a document wait behind this job, so it is kept short.
MOST_TEXTS, MOST_CHARACTERS = 50, 20_000
# Enough for a worker to load its model, and under the minute that proxies usually wait.
PATIENCE_SECONDS = 50.0
_POLL_SECONDS = 0.05
# Each caller holds one of the web server's few threads, which annotators need for their saves.
_waiting = threading.BoundedSemaphore(2)


class UnavailableError(UserError):
    """The same request may succeed later."""


def annotate(member: Member, texts: Sequence[str]) -> tuple[ModelVersion, list[list[Item]]]:
    """The version that answered, and what it finds in each text. Neither text nor answer is kept.

    It is not for annotators: a model may know a document's gold by heart.
    """
    version = member.project.active_model
    if len(texts) > MOST_TEXTS or sum(map(len, texts)) > MOST_CHARACTERS:
        raise UserError(
            f"One request may hold {MOST_TEXTS} texts, and {MOST_CHARACTERS:,} characters in all. "
            "Send them in parts, or import and pre-annotate them."
        )
    if version is None:
        raise UserError("Annotating needs a model. Train one first.")
    if not jobs.has_worker(Job.Kind.SUGGEST):
        raise UnavailableError("No worker is running for suggestions.")
    if not _waiting.acquire(blocking=False):
        raise UnavailableError("Other texts are being annotated. Send one request at a time.")
    try:
        parameters = {"texts": list(texts), "version": version.pk}
        return version, _outcome(jobs.enqueue(member.project, Job.Kind.SUGGEST, parameters))
    finally:
        _waiting.release()


def _outcome(job: Job) -> list[list[Item]]:
    row, deadline = Job.objects.filter(pk=job.pk), time.monotonic() + PATIENCE_SECONDS
    try:
        while row.filter(state__in=Job.OPEN_STATES).exists() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        job.refresh_from_db()
    finally:
        row.delete()
    if job.is_open:
        raise UnavailableError(f"No worker answered in {PATIENCE_SECONDS:.0f} seconds.")
    if job.state != Job.State.DONE:
        raise UnavailableError(f"The model failed. {job.error or 'Its job was cancelled.'}")
    return msgspec.convert(job.result["items"], list[list[Item]])
