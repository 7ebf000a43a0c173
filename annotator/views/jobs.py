"""Showing and cancelling background work."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.models import Job, Role
from annotator.services import access, jobs
from annotator.services.access import Member
from annotator.views.pages import Request

_PAGES = {
    "preview": "import",
    "import": "import",
    "export": "export",
    "train": "models",
    "preannotate": "models",
    "load": "models",
    "audit": "models_doubts",
}


def recent_jobs(member: Member, kind: Job.Kind, limit: int = 5) -> dict[str, Any]:
    recent = list(member.project.jobs.filter(kind=kind).order_by("-pk")[:limit])
    return {
        "jobs": recent,
        "busy": any(job.is_open for job in recent),
        "has_worker": jobs.has_worker(kind),
    }


@require_POST
def cancel(request: Request, project_id: int, job_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    cancellable = list(_PAGES) if member.is_admin else [Job.Kind.EXPORT]
    job = get_object_or_404(member.project.jobs, pk=job_id, kind__in=cancellable)
    jobs.cancel(job)
    return redirect(_PAGES[job.kind], project_id)
