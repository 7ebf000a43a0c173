"""The document list, and the editor's page."""

import re
from functools import lru_cache

import msgspec
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.db.models.functions import Left
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from markdown_it import MarkdownIt

from annotator.api.documents import document_state
from annotator.models import AnnotationSet, Document
from annotator.services import access, projects, queue
from annotator.views.pages import Request, project_page

PAGE_SIZE = 50
_EXCERPT_LENGTH = 200


def listing(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    documents = member.project.documents.order_by("pk")
    status, search = (
        request.GET.get("status", ""),
        request.GET.get("name", "").replace("\x00", "").strip(),
    )
    if status in Document.Status.values:
        documents = documents.filter(status=status)
    if not search.isascii():
        # SQLite's LIKE knows the letter case of ASCII alone.
        documents = documents.filter(name__iregex=re.escape(search))
    elif search:
        documents = documents.filter(name__icontains=search)
    people = (
        AnnotationSet.objects.exclude(annotator=None)
        .select_related("annotator")
        .defer("entries_json")
    )
    rows = documents.defer("text").annotate(excerpt=Left("text", _EXCERPT_LENGTH))
    rows = rows.prefetch_related(Prefetch("sets", people, to_attr="people"))
    counts = projects.status_counts(member.project)
    return project_page(
        request,
        member,
        "projects/documents.html",
        page=Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        counts=counts,
        total=sum(counts.values()),
        status=status,
        search=search,
    )


def next_to_do(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    if document_id := queue.next_to_do(member):
        return redirect("editor", project_id, document_id)
    messages.info(request, "Nothing is left to do: each document is gold or someone else's.")
    return redirect(member.project)


@never_cache
@ensure_csrf_cookie
def editor(request: Request, project_id: int, document_id: int) -> HttpResponse:
    member, document = access.document_for(request.user, document_id)
    project = member.project
    if project.pk != project_id:
        raise Http404
    boot = {
        "user": {"id": request.user.pk, "name": request.user.username},
        "project": {
            "id": project.pk,
            "name": project.name,
            "url": project.get_absolute_url(),
            "role": member.role.value,
            "schema": project.schema,
            "schema_url": reverse("schema", args=[project.pk]) if member.is_admin else None,
            "models_url": reverse("models", args=[project.pk]) if member.is_admin else None,
        },
        "document": document_state(member, document),
    }
    context = {
        "project": project,
        "document": document,
        "debug": settings.DEBUG,
        "guidelines": _rendered(project.guidelines),
        # With every < escaped, no text can close the script element that holds this.
        "boot": mark_safe(msgspec.json.encode(boot).decode().replace("<", "\\u003c")),
    }
    return render(request, "editor/editor.html", context)


@lru_cache(maxsize=16)
def _rendered(markdown: str) -> SafeString:
    # This preset escapes raw HTML and drops script links. An image would be fetched from elsewhere.
    return SafeString(MarkdownIt("js-default").disable("image").render(markdown))
