"""The health check, and the site admins' page of workers, queues and jobs."""

from itertools import groupby
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db import Error as DatabaseFailure
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotator.models import Job, Worker
from annotator.services import jobs, operations, retrying
from annotator.views.pages import Request, reporting, require_site_admin

_PAGE_SIZE = 25
_FILTERS = {"open": Job.OPEN_STATES, "failed": (Job.State.FAILED,)}


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """People can annotate with no worker and no broker, so only the database fails it."""
    try:
        workers = operations.worker_counts()
    except DatabaseFailure:
        return JsonResponse({"status": "down"}, status=503)
    status = "ok" if all(workers.values()) else "degraded"
    return JsonResponse({"status": status, "workers": workers})


@require_safe
def overview(request: Request) -> HttpResponse:
    require_site_admin(request)
    shown = request.GET.get("show", "")
    listed = Job.objects.select_related("project", "created_by").order_by("-pk")
    listed = listed.defer("curves", "project__guidelines", "project__schema_json")
    if shown in _FILTERS:
        listed = listed.filter(state__in=_FILTERS[shown])
    else:
        shown = ""
        listed = listed.exclude(kind__in=[Job.Kind.SUGGEST, Job.Kind.INDEX], state=Job.State.DONE)
    context = {
        "queues": operations.queues(),
        "workers": _workers(),
        "broker_answers": operations.broker_answers(),
        "shown": shown,
        "page": Paginator(listed, _PAGE_SIZE).get_page(request.GET.get("page")),
        "retriable": retrying.RETRIABLE,
    }
    return render(request, "operations/overview.html", context)


@require_POST
def retry(request: Request, job_id: int) -> HttpResponse:
    require_site_admin(request)
    with reporting(request):
        retrying.retry(get_object_or_404(Job, pk=job_id))
        messages.success(request, f"Job {job_id} is queued again.")
    return redirect("operations")


@require_POST
def cancel(request: Request, job_id: int) -> HttpResponse:
    require_site_admin(request)
    jobs.cancel(get_object_or_404(Job, pk=job_id))
    return redirect("operations")


def _workers() -> list[dict[str, Any]]:
    """A worker has a row for each of its queues. Those that live come first."""
    live = set(jobs.live_workers().values_list("name", flat=True))
    found = []
    for name, own in groupby(Worker.objects.order_by("name", "queue"), lambda row: row.name):
        rows = list(own)
        found.append({"row": rows[0], "queues": [row.queue for row in rows], "lives": name in live})
    return sorted(found, key=lambda worker: not worker["lives"])
