"""The document list, what is done to many documents at once, and the deleted ones."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotator.forms.teams import BulkForm
from annotator.models import Document, Job, Project, Role
from annotator.services import (
    access,
    bulk,
    comments,
    document_lists,
    projects,
    queue,
    removal,
    training,
)
from annotator.services.access import Member
from annotator.views.jobs import unfinished_jobs
from annotator.views.pages import Request, project_page, reporting

PAGE_SIZE = 50
# A team that makes this much gold without a model has chosen to do so.
_GUIDED_UNTIL_GOLD = 100


@require_safe
def listing(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    counts, mine = projects.status_counts(member.project), queue.held_by(member).count()
    status, search = _filters(request.GET)
    total = sum(counts.values())
    if request.headers.get("HX-Target") == "steps" and member.is_admin:
        steps = _steps(member.project)
        return project_page(request, member, "projects/steps.html", steps=steps, total=total)
    is_starting = not member.project.active_model_id and counts["gold"] < _GUIDED_UNTIL_GOLD
    known = None if search else (counts | {document_lists.MINE: mine}).get(status, total)
    page = page_of(member, _filtered(member, request.GET), request.GET.get("page"), known)
    return project_page(
        request,
        member,
        "projects/documents.html",
        page=page,
        has_turns=any(document.turns for document in page),  # type: ignore[attr-defined]
        steps=member.is_admin and total and is_starting and _steps(member.project),
        filters=[(key, label, counts[key]) for key, label in Document.Status.choices],
        counts=counts,
        total=total,
        mine=mine,
        status=status,
        search=search,
        comments=comments.waiting_for(member, reviewing=False)[:5],
        people=projects.people_in(member.project),
        has_deleted=member.is_admin and removal.deleted_documents(member.project).exists(),
        **(unfinished_jobs(member, Job.Kind.BULK) if member.can_review else {}),
    )


@require_POST
def act(request: Request, project_id: int) -> HttpResponse:
    """On the ticked documents or, with `everything`, on all that fit the query's filters."""
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    form = BulkForm(request.POST)
    with reporting(request):
        order = form.checked()
        ids = order["documents"]
        if order["everything"]:
            fitting = _filtered(member, request.GET)
            if order["action"] == "restore":
                fitting = removal.deleted_documents(member.project)
            ids = list(fitting.values_list("pk", flat=True))
        outcome = bulk.request(member, order["action"], ids, order["people"], order["comment"])
        messages.success(request, outcome.summary)
    if request.POST.get("action") == "restore":
        return redirect("documents_deleted", project_id)
    return redirect(f"{reverse('documents', args=[project_id])}?{request.GET.urlencode()}")


@require_safe
def deleted(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    rows = removal.deleted_documents(member.project).only("name", "removed_at", "status")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return project_page(
        request,
        member,
        "projects/deleted.html",
        page=page,
        kept_days=removal.KEPT_FOR.days,
        **unfinished_jobs(member, Job.Kind.BULK),
    )


def page_of(
    member: Member, documents: QuerySet[Document], number: str | None, count: int | None = None
) -> "Page[Document]":
    """The ids come first, since an index alone can skip to a late page."""
    pages = Paginator(documents.values_list("pk", flat=True), PAGE_SIZE)
    if count is not None:
        pages.count = count
    found = pages.get_page(number)
    rows = document_lists.rows(member, list(found))
    return Page(rows, found.number, pages)  # type: ignore[arg-type]


def _steps(project: Project) -> dict[str, Any]:
    """What stands between a project and its first model."""
    job = project.jobs.filter(kind=Job.Kind.TRAIN).order_by("pk").last()
    return {"shortage": training.shortage(project), "job": job}


def _filters(query: Mapping[str, object]) -> tuple[str, str]:
    status, search = str(query.get("status", "")), str(query.get("name", ""))
    known = status in (*Document.Status.values, document_lists.MINE)
    return status if known else "", search.replace("\x00", "").strip()


def _filtered(member: Member, query: Mapping[str, object]) -> QuerySet[Document]:
    return document_lists.filtered(member, *_filters(query))
