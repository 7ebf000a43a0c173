"""Following and cancelling background work."""

from datetime import datetime
from typing import Any

import msgspec
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404

from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import Id
from annotator.models import Job, Role
from annotator.services import jobs, lookups
from annotator.services.access import Member

# Where a file lies in the storage is the server's own business.
_STORED_NAMES = ("file", "listing")


class JobQuery(Paging):
    kind: Job.Kind | None = None
    state: Job.State | None = None


class JobState(msgspec.Struct):
    """Ask again while `state` is `queued` or `running`. `progress` runs from 0 to 1.

    `result` depends on the `kind`, and mostly has a `summary`. `curves` are a training's losses.
    """

    id: int
    kind: Job.Kind
    state: Job.State
    progress: float
    stage: str
    seconds_left: float | None
    curves: list[dict[str, Any]]
    result: dict[str, Any]
    error: str
    created_at: datetime


@endpoint(Role.REVIEWER)
def listing(request: HttpRequest, member: Member, query: JobQuery) -> Page[JobState]:
    """The jobs of the kinds that you can start, newest first."""
    wanted = {name: value for name in ("kind", "state") if (value := getattr(query, name))}
    found = lookups.jobs_for(member).filter(**wanted).defer("parameters").order_by("-pk")
    return page_of(request, query, found, each(state_of))


@endpoint(Role.REVIEWER)
def fetch(member: Member, job_id: Id) -> JobState:
    """One job."""
    return state_of(get_object_or_404(lookups.jobs_for(member).defer("parameters"), pk=job_id))


@endpoint(Role.REVIEWER)
def cancel(member: Member, job_id: Id) -> JobState:
    """Cancel a job, unless it has ended."""
    job = get_object_or_404(lookups.jobs_for(member), pk=job_id)
    jobs.cancel(job)
    job.refresh_from_db()
    return state_of(job)


@endpoint(Role.REVIEWER)
def problems(member: Member, job_id: Id) -> FileResponse:
    """All the problems of an import, or all that an export left out, as text.

    The job's result has their number as `listed`.
    """
    return lookups.listing_file(member, job_id)


def state_of(job: Job) -> JobState:
    return JobState(
        id=job.pk,
        kind=Job.Kind(job.kind),
        state=Job.State(job.state),
        progress=job.progress,
        stage=job.stage,
        seconds_left=job.seconds_left,
        curves=job.curves,
        result={name: value for name, value in job.result.items() if name not in _STORED_NAMES},
        error=job.error,
        created_at=job.created_at,
    )
