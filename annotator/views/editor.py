"""The editor's page, in each of its modes."""

from functools import lru_cache
from typing import Any

import msgspec
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotator.api import states
from annotator.models import Document, Role
from annotator.services import access, queue, reviewing
from annotator.services.access import Member
from annotator.views.pages import Request


@require_safe
def next_to_do(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id)
    if document_id := queue.take_next(member):
        return redirect("editor", project_id, document_id)
    messages.info(request, "Nothing is left for you to annotate.")
    return redirect(member.project)


@require_safe
def next_to_review(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    if document_id := reviewing.next_waiting(member.project):
        return redirect("review_editor", project_id, document_id)
    messages.info(request, "No document is waiting for review.")
    return redirect("review", project_id)


@require_safe
@never_cache
@ensure_csrf_cookie
def annotate(request: Request, project_id: int, document_id: int) -> HttpResponse:
    member, document = access.document_for(request.user, document_id, project_id=project_id)
    if document.corrected_to_id:
        return redirect("editor", project_id, document.corrected_to_id)
    return editor_page(request, member, document, "annotate", states.to_annotate(member, document))


@require_safe
@never_cache
@ensure_csrf_cookie
def review(request: Request, project_id: int, document_id: int) -> HttpResponse:
    member, document = access.document_for(request.user, document_id, Role.REVIEWER, project_id)
    if document.corrected_to_id:
        return redirect("review_editor", project_id, document.corrected_to_id)
    return editor_page(request, member, document, "review", states.to_review(member, document))


def editor_page(
    request: Request,
    member: Member,
    document: Document,
    mode: str,
    state: states.State,
    **context: Any,
) -> HttpResponse:
    project = member.project
    boot = {
        "mode": mode,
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
        "document": state,
    }
    context |= {
        "mode": mode,
        "member": member,
        "project": project,
        "document": document,
        "debug": settings.DEBUG,
        "guidelines": project.guidelines and _rendered(project.guidelines),
        # With every < escaped, no text can close the script element that holds this.
        "boot": mark_safe(msgspec.json.encode(boot).decode().replace("<", "\\u003c")),
    }
    return render(request, "editor/editor.html", context)


@lru_cache(maxsize=16)
def _rendered(markdown: str) -> SafeString:
    from markdown_it import MarkdownIt  # Slow to import, and most projects have no guidelines.

    # This preset escapes raw HTML and drops script links. An image would be fetched from elsewhere.
    return SafeString(MarkdownIt("js-default").disable("image").render(markdown))
