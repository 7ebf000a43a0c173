"""A project's progress, as charts."""

from itertools import pairwise

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from annotator.models import Document, Role
from annotator.services import access, dashboard, indexing, projects
from annotator.views.pages import Request, project_page


@require_safe
def overview(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    project, schema = member.project, member.project.schema
    whole = indexing.catch_up(project)
    counts, people = projects.status_counts(project), dashboard.people(project)
    times, median = dashboard.times(project)
    types = dashboard.types(project)
    colours = {span.name: span.colour for span in schema.spans}
    return project_page(
        request,
        member,
        "teams/dashboard.html",
        total=sum(counts.values()),
        counts=counts,
        statuses=[(key, label, counts[key]) for key, label in reversed(Document.Status.choices)],
        people=people,
        busiest=max((one.done + one.reviewed for one in people), default=0),
        days=dashboard.days(project),
        times=list(zip(_time_labels(), times, strict=True)),
        median=median,
        spans=[(name, count, colours.get(name, "")) for name, count in types[False]],
        links=[(name, count, "") for name, count in types[True]],
        whole=whole,
    )


def _time_labels() -> list[str]:
    edges = [f"{s} s" if s < 60 else f"{s // 60} min" for s in dashboard.TIME_EDGES]
    return [f"Under {edges[0]}", *(f"{a} to {b}" for a, b in pairwise(edges)), f"Over {edges[-1]}"]
