"""Phrases that the gold treats unevenly, and fixing them in bulk."""

from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.models import Role
from annotator.services import access, consistency, fixing, indexing
from annotator.views.excerpts import in_context
from annotator.views.jobs import report_page
from annotator.views.pages import Request, number_in, project_page, reporting
from mlcore.suggesting.known_phrases import LONGEST_PHRASE
from mlcore.wording import counted

_NO_LABEL = ":none"


def listing(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    project, again = member.project, request.method == "POST"
    report = consistency.report(project, again=again)
    kind = "partial" if request.GET.get("kind") == "partial" else "mixed"
    rows = report.result[kind]["rows"] if report.result else []
    return report_page(
        request,
        member,
        "search/consistency.html",
        report,
        result=report.result,
        kind=kind,
        page=Paginator(rows, 50).get_page(request.GET.get("page")),
        fixes=project.fixes.select_related("author").order_by("-pk")[:5],
    )


def phrase(request: Request, project_id: int) -> HttpResponse:
    """Each place of the phrase in the gold, and what giving it the label `to` would change."""
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    project, schema = member.project, member.project.schema.in_use()
    words = request.GET.get("phrase", "").replace("\x00", "").strip()[:LONGEST_PHRASE]
    choice = request.GET.get("to", "")
    wanted = schema.span_type(choice)
    if request.method == "POST" and (wanted or choice == _NO_LABEL):
        with reporting(request):
            fix = fixing.apply(member, words, wanted, request.POST.getlist("places"))
            messages.success(request, f"{fix.summary}.")
            consistency.report(project, again=True)
            return redirect("search_consistency", project_id)
    whole = indexing.catch_up(project)
    places, after = consistency.places_of(project, words, number_in(request.GET, "after"))
    labels = Counter(place.label for place in places)
    if not wanted and choice != _NO_LABEL:
        wanted = next(filter(None, (schema.span_type(n) for n, _ in labels.most_common())), None)
    is_chosen = bool(wanted) or choice == _NO_LABEL
    rows = [
        {
            "place": place,
            "url": reverse("review_editor", args=[project_id, place.document_id])
            + f"#at={place.start}-{place.end}",
            "pieces": in_context(place.document.text, [(place.start, place.end)], []),
            "changes": is_chosen and fixing.would_change(place, wanted),
            "lost": fixing.links_lost(place, wanted) if is_chosen else 0,
        }
        for place in places
    ]
    return project_page(
        request,
        member,
        "search/phrase.html",
        words=words,
        types=schema.spans,
        wanted=wanted,
        to=wanted.name if wanted else choice,
        no_label=_NO_LABEL,
        labels=labels.most_common(),
        rows=sorted(rows, key=lambda row: not row["changes"]),
        changing=sum(bool(row["changes"]) for row in rows),
        after=after,
        whole=whole,
    )


@require_POST
def undo(request: Request, project_id: int, fix_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    project = member.project
    if left := fixing.undo(member, get_object_or_404(project.fixes, pk=fix_id)):
        kept = counted(left, "document")
        messages.warning(request, f"It is undone, but for {kept} that changed there since.")
    else:
        messages.success(request, "The fix is undone.")
    consistency.report(project, again=True)
    return redirect("search_consistency", project_id)
