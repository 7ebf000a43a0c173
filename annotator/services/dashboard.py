"""A project's progress in figures. None of them goes through all its documents' rows."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from django.db.models import Sum
from django.utils import timezone

from annotator.models import Project

DAYS, MOST_TIMED = 30, 1000
TIME_EDGES = (15, 30, 60, 120, 300, 600, 1200)


@dataclass(frozen=True)
class Person:
    name: str
    done: int
    reviewed: int
    mean_seconds: float | None


def people(project: Project) -> list[Person]:
    """Everyone who has finished or approved a document, the busiest first."""
    rows = project.work_days.values_list("user__username")
    totals = rows.annotate(Sum("done"), Sum("reviewed"), Sum("seconds"), Sum("timed"))
    found = [
        Person(name, done, reviewed, seconds / timed if timed else None)
        for name, done, reviewed, seconds, timed in totals
    ]
    return sorted(found, key=lambda one: (-one.done - one.reviewed, one.name))


def days(project: Project) -> dict[date, Counter[str]]:
    """For each of the last days, the documents that each person finished or approved."""
    today = timezone.localdate()
    found = {today - timedelta(days=back): Counter[str]() for back in reversed(range(DAYS))}
    rows = project.work_days.filter(day__gte=min(found), day__lte=today)
    for day, name, done, reviewed in rows.values_list("day", "user__username", "done", "reviewed"):
        found[day][name] += done + reviewed
    return found


def times(project: Project) -> tuple[list[int], float | None]:
    """Of the latest documents: how many fall between each two TIME_EDGES, and the median."""
    latest = project.assignments.filter(first_done_at__isnull=False).order_by("-first_done_at")
    seconds = [one for one in latest.values_list("seconds", flat=True)[:MOST_TIMED] if one]
    counts = Counter(bisect_right(TIME_EDGES, one) for one in seconds)
    return [counts[n] for n in range(len(TIME_EDGES) + 1)], median(seconds) if seconds else None


def types(project: Project) -> dict[bool, list[tuple[str, int]]]:
    """The gold's span types, and under True its link types, the commonest first."""
    found = defaultdict(list)
    for row in project.type_counts.filter(count__gt=0).order_by("-count", "type"):
        found[row.is_link].append((row.type, row.count))
    return found
