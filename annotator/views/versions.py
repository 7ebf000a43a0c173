"""One version: its scores and errors on today's gold, another version beside it, and its zip."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeVar

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from annotator.models import ModelVersion, Role
from annotator.services import access, error_lists, held_out, lookups
from annotator.views.excerpts import excerpt
from annotator.views.pages import Request, project_page
from mlcore.errors import UserError
from mlcore.evaluation.estimates import LEAST_DOCUMENTS, Row
from mlcore.evaluation.outcomes import ERRORS, Outcome

_PAGE_SIZE = 50
# The least half-width of the plot of changes, so that a tiny one does not look large.
_LEAST_REACH = 0.05
_PARTS = {"spans": False, "relations": True}

_T = TypeVar("_T")


def version_page(request: Request, project_id: int, number: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    version = get_object_or_404(member.project.versions, number=number)
    now = held_out.HeldOut(member.project)
    results = now.results(version)
    counts = error_lists.totals(results.values())
    others = list(member.project.versions.filter(uploaded=False).exclude(pk=version.pk))
    others.sort(key=lambda one: -one.number)
    other = _other(version, others, request.GET.get("with")) if results else None
    shared, differences = held_out.compare(results, now.results(other)) if other else (0, {})
    ends = (end for one in differences.values() for end in (one.change, *(one.interval or ())))
    return project_page(
        request,
        member,
        "training/version.html",
        version=version,
        held_out=len(results),
        estimates=_totals_first(held_out.estimate(results)),
        others=others,
        other=other,
        shared=shared,
        differences=_totals_first(differences),
        reach=max([_LEAST_REACH, *map(abs, ends)]),
        parts=[part for name in _PARTS if (part := _part(name, counts))],
        least_documents=LEAST_DOCUMENTS,
    )


def errors_page(request: Request, project_id: int, number: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    version = get_object_or_404(member.project.versions, number=number)
    part = "relations" if request.GET.get("of") == "relations" else "spans"
    kind = request.GET.get("kind") if request.GET.get("kind") in ERRORS else None
    cell = None
    if "gold" in request.GET and "predicted" in request.GET:
        cell = request.GET["gold"], request.GET["predicted"]

    def in_view(outcome: Outcome) -> bool:
        return outcome.is_link == _PARTS[part] and cell in (None, outcome.types)

    now = held_out.HeldOut(member.project)
    results = now.results(version)
    counts = error_lists.totals(results.values())
    errors = error_lists.ErrorList(
        now, version, results, lambda outcome: in_view(outcome) and kind in (None, outcome.kind)
    )
    page = Paginator(errors, _PAGE_SIZE).get_page(request.GET.get("page"))
    kinds = _kinds(Counter({one: count for one, count in counts.items() if in_view(one)}))
    return project_page(
        request,
        member,
        "training/errors.html",
        version=version,
        part=part,
        kind=kind,
        cell=cell,
        kinds=kinds,
        total=sum(count for _, _, count in kinds),
        page=page,
        excerpts=[excerpt(project_id, *error) for error in page],
    )


def download(request: Request, project_id: int, number: int) -> HttpResponseBase:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    version = get_object_or_404(member.project.versions, number=number)
    try:
        return lookups.model_file(version)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("models", project_id)


def _other(
    version: ModelVersion, others: list[ModelVersion], chosen: str | None
) -> ModelVersion | None:
    """The chosen one, or else the live one, or else the one before."""
    return min(
        others,
        default=None,
        key=lambda one: (
            str(one.number) != chosen,
            one.pk != version.project.active_model_id,
            one.number > version.number,
            abs(one.number - version.number),
        ),
    )


def _totals_first(rows: Mapping[Row, _T]) -> dict[Row, _T]:
    """With dozens of types, a total below them would be off the screen."""
    parts = ["overall", *_PARTS]
    order = sorted(rows, key=lambda row: (parts.index(row.part), bool(row.type)))
    return {row: rows[row] for row in order}


def _kinds(counts: Counter[Outcome]) -> list[tuple[str, str, int]]:
    return [
        (kind, title, sum(count for outcome, count in counts.items() if outcome.kind == kind))
        for kind, title in ERRORS.items()
    ]


def _part(name: str, everything: Counter[Outcome]) -> dict[str, Any] | None:
    """The breakdown and the confusion matrix of spans, or of relations."""
    counts = Counter({one: n for one, n in everything.items() if one.is_link == _PARTS[name]})
    if not counts:
        return None
    right, wrong = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for outcome, count in counts.items():
        (right if outcome.kind == "right" else wrong)[outcome.types] += count
    types = [*sorted({type_name for one in counts for type_name in one.types} - {""}), ""]
    return {
        "name": name,
        "kinds": _kinds(counts),
        "errors": wrong.total(),
        "worst": max(wrong.values(), default=1),
        "types": types,
        "matrix": [
            (gold, [(other, right[gold, other], wrong[gold, other]) for other in types])
            for gold in types
        ],
    }
