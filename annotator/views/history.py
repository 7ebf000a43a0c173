"""A document's past: its log, its earlier states, and corrections of its text."""

from datetime import UTC, datetime

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.api import states
from annotator.forms.teams import TextForm
from annotator.models import Document, Role
from annotator.services import access, corrections, history, lookups
from annotator.views.editor import editor_page
from annotator.views.pages import Request, number_in, posted, project_page, reporting
from mlcore.errors import UserError
from mlcore.wording import counted


@require_safe
def listing(request: Request, project_id: int, document_id: int) -> HttpResponse:
    member, document = access.document_for(request.user, document_id, project_id=project_id)
    changes = history.changes(member, document, _moment(request.GET.get("before", "")))
    shown = changes[: history.PAGE_SIZE]
    return project_page(
        request,
        member,
        "teams/history.html",
        document=document,
        changes=shown,
        older=shown[-1].when.isoformat() if len(changes) > len(shown) else "",
        sets=[(one, one.first_revision) for one in history.sets_for(member, document)],
        earlier=Document.with_removed.filter(corrected_to=document).only("pk").first(),
    )


@never_cache
def state(request: Request, project_id: int, document_id: int, set_id: int) -> HttpResponse:
    """One set, as it is or at the query's `revision`. A POST restores that."""
    member, document = access.document_for(request.user, document_id, project_id=project_id)
    wanted = number_in(request.GET, "revision") if "revision" in request.GET else None
    annotations, revision = lookups.set_at(member, document, set_id, wanted)
    if request.method == "POST":
        with reporting(request):
            history.restore(member, document, set_id, revision)
            messages.success(request, f"Restored {annotations.title} to revision {revision}.")
        return redirect("documents_history", project_id, document.latest().pk)
    shown = states.to_look_at(document, annotations, revision, request.get_full_path())
    return editor_page(
        request, member, document, "view", shown, annotations=annotations, revision=revision
    )


def correct_text(request: Request, project_id: int, document_id: int) -> HttpResponse:
    member, document = access.document_for(request.user, document_id, Role.ADMIN, project_id)
    if "back" in request.POST:
        with reporting(request):
            document = history.go_back_to(member, document)
            messages.success(request, "That text is back, with its annotations.")
        return redirect("documents_history", project_id, document.pk)
    form = TextForm(posted(request), initial={"text": document.text})
    if form.is_valid():
        try:
            text = corrections.with_line_ends_of(document.text, form.cleaned_data["text"])
            new, flagged = corrections.correct(member, document, text)
            note = f" It touches {counted(flagged, 'annotation')}, now flagged." if flagged else ""
            messages.success(request, f"The text is corrected.{note}")
            return redirect("documents_history", project_id, new.pk)
        except UserError as error:
            form.add_error(None, str(error))
    return project_page(request, member, "teams/text.html", document=document, form=form)


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
