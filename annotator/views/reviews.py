"""What waits for a reviewer: documents, questions and skips."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from annotator.models import Job, Role
from annotator.services import access, bulk, comments, reviewing
from annotator.views.documents import page_of
from annotator.views.jobs import unfinished_jobs
from annotator.views.pages import Request, project_page, reporting

_COMMENTS_SHOWN = 10


@require_safe
def listing(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    waiting = reviewing.listed(member.project, worst_first="worst" in request.GET)
    asked = Paginator(comments.waiting_for(member, reviewing=True), _COMMENTS_SHOWN)
    return project_page(
        request,
        member,
        "teams/review.html",
        page=page_of(member, waiting, request.GET.get("page")),
        agreed=reviewing.in_full_agreement(member.project).count(),
        asked=asked.get_page(request.GET.get("asked")),
        **unfinished_jobs(member, Job.Kind.BULK),
    )


@require_POST
def approve_agreed(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    ids = list(reviewing.in_full_agreement(member.project).values_list("pk", flat=True))
    if ids:
        messages.success(request, bulk.request(member, "approve_agreed", ids).summary)
    return redirect("review", project_id)


@require_POST
def resolve(request: Request, project_id: int, comment_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    with reporting(request):
        comments.resolve(member, comment_id, request.POST.get("answer", ""))
    return redirect("review" if "answer" in request.POST else "documents", project_id)
