"""Agreement as a heat map, each cell of which leads to its types and its worst documents."""

from typing import Any

import msgspec
from django.http import HttpResponse

from annotator.models import Role
from annotator.services import access, agreement
from annotator.services.agreement import GOLD, Agreement, Pair
from annotator.views.jobs import report_page
from annotator.views.pages import Request
from mlcore.agreement import MEASURES
from mlcore.evaluation.scoring import Counts

_TITLES = {
    "exact": "Spans, exact",
    "overlapping": "Spans, overlapping",
    "relations": "Relations",
    "kappa": "Kappa on tokens",
}


def overview(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    project, again = member.project, request.method == "POST"
    report = agreement.report(project, again=again)
    found = msgspec.convert(report.result, Agreement) if report.result else None
    context = _figures(found, request) if found and found.pairs else {}
    return report_page(request, member, "teams/agreement.html", report, found=found, **context)


def _figures(found: Agreement, request: Request) -> dict[str, Any]:
    measure = request.GET.get("measure", "")
    measure = measure if measure in _TITLES else "exact"
    pairs = {(pair.first, pair.second): pair for pair in found.pairs}
    between = [pair for pair in found.pairs if pair.second != GOLD]
    chosen = pairs.get((request.GET.get("first", ""), request.GET.get("second", "")))
    shown = [chosen] if chosen else between or found.pairs
    people = sorted({name for key in pairs for name in key} - {GOLD})
    columns = people + [GOLD] * (len(between) < len(pairs))

    def cell(row: str, column: str) -> dict[str, Any] | None:
        pair = pairs.get((row, column)) or pairs.get((column, row))
        if pair is None:
            return None
        value = pair.kappa if measure == "kappa" else _f1(_total([pair], measure))
        return {"pair": pair, "value": value, "chosen": pair is chosen}

    worst = {one.document: one for one in sorted(w for pair in shown for w in pair.worst)}
    return {
        "measure": measure,
        "titles": _TITLES,
        "columns": columns,
        "grid": [(row, [cell(row, column) for column in columns]) for row in people],
        "chosen": chosen,
        "among_people": bool(between),
        "overall": {name: _f1(_total(between, name)) for name in MEASURES},
        "spans": _by_type(shown, "exact", "overlapping"),
        "relations": _by_type(shown, "relations"),
        "worst": sorted(worst.values(), reverse=True)[: agreement.MOST_LISTED],
    }


def _by_type(pairs: list[Pair], *measures: str) -> list[tuple[str, int, list[float | None]]]:
    """Each type, with the number of its marks and its F1 by each measure."""
    rows = []
    for name in sorted({name for pair in pairs for name in pair.counts[measures[0]]}):
        totals = [_total(pairs, measure, name) for measure in measures]
        rows.append((name, totals[0].support + totals[0].fp, list(map(_f1, totals))))
    return rows


def _total(pairs: list[Pair], measure: str, only: str = "") -> Counts:
    own = (c for p in pairs for name, c in p.counts[measure].items() if only in ("", name))
    return sum(own, Counts())


def _f1(counts: Counts) -> float | None:
    return counts.f1 if counts != Counts() else None
