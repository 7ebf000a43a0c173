"""Figures that take a job to work out, and are kept until what they rest on changes."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.models import Job, Project
from annotator.services import jobs

# Or else a page that is open while people work would never come to rest.
_REST = timedelta(seconds=20)


@dataclass(frozen=True)
class Report:
    """`result` is the latest. `job` is a later one, which is open or came to nothing."""

    result: dict[str, Any] | None
    job: Job | None
    outdated: bool


def latest(project: Project, kind: Job.Kind, stamp: str, *, again: bool = False) -> Report:
    """An outdated one is made anew if asked `again`, or once its last job has had a rest."""
    own = project.jobs.filter(kind=kind).order_by("pk")
    done, job = own.filter(state=Job.State.DONE).last(), own.last()
    outdated = not (done and done.parameters["stamp"] == stamp)
    rested = not job or job.heard_at < timezone.now() - _REST
    if outdated and (again or rested) and not (job and job.is_open):
        own.exclude(state__in=Job.OPEN_STATES).exclude(pk=done.pk if done else 0).delete()
        job = jobs.enqueue(project, kind, {"stamp": stamp}, key=f"{kind}-{project.pk}")
    return Report(done.result if done else None, None if job == done else job, outdated)
