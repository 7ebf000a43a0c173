"""Showing and cancelling background work."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotator.models import Job, Role
from annotator.services import access, jobs, lookups
from annotator.services.access import Member
from annotator.services.reports import Report
from annotator.views.pages import Request, project_page

_PAGES = {
    "preview": "import",
    "import": "import",
    "export": "export",
    "train": "models",
    "preannotate": "models",
    "load": "models",
    "audit": "models_doubts",
    "bulk": "documents",
    "rename": "schema",
    "agreement": "agreement",
    "consistency": "search_consistency",
}
_SHOWN_FOR = timedelta(minutes=5)


def unfinished_jobs(member: Member, kind: Job.Kind) -> dict[str, Any]:
    """Those that are open, and the latest for a few minutes after it ended."""
    recent = member.project.jobs.filter(kind=kind, heard_at__gt=timezone.now() - _SHOWN_FOR)
    found = list(recent.defer("parameters").order_by("-pk")[:3])
    shown = [job for job in found if job.is_open] or found[:1]
    busy = any(job.is_open for job in shown)
    return {"jobs": shown, "busy": busy, "has_worker": busy and jobs.has_worker(kind)}


def report_page(
    request: Request, member: Member, template: str, report: Report, **context: Any
) -> HttpResponse:
    """While the report's job runs, the page polls, and loads again when it has ended."""
    busy = bool(report.job and report.job.is_open)
    context |= {"job": report.job, "busy": busy, "has_worker": jobs.has_worker(Job.Kind.AGREEMENT)}
    if request.method == "POST":
        return redirect(request.get_full_path())
    if "HX-Request" not in request.headers:
        return project_page(request, member, template, outdated=report.outdated, **context)
    if not busy:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return project_page(request, member, "jobs/progress.html", oob=True, **context)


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
    job = get_object_or_404(lookups.jobs_for(member), pk=job_id)
    jobs.cancel(job)
    return redirect(_PAGES[job.kind], project_id)
