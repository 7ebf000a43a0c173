"""A project in figures: its dashboard, its agreement, and the consistency of its gold."""

from datetime import date
from typing import Generic, TypeVar

import msgspec

from annotator.api.endpoints import endpoint
from annotator.api.jobs import JobState, state_of
from annotator.models import Role
from annotator.services import agreement, consistency, dashboard, indexing, projects, reports
from annotator.services.access import Member
from annotator.services.agreement import Agreement

Figures = TypeVar("Figures")


class Report(msgspec.Struct, Generic[Figures]):
    """`result` is the latest. While it is `outdated`, a `job` works out a new one: ask again."""

    result: Figures | None
    outdated: bool
    job: JobState | None


class UnevenPhrase(msgspec.Struct):
    """How often it has each label, and how often none."""

    phrase: str
    labels: list[tuple[str, int]]
    unmarked: int


class UnevenPhrases(msgspec.Struct):
    """The worst 500 of the `total`."""

    total: int
    rows: list[UnevenPhrase]


class Consistency(msgspec.Struct):
    """`mixed` phrases have several labels, and `partial` ones are marked only in some places."""

    mixed: UnevenPhrases
    partial: UnevenPhrases


class Throughput(msgspec.Struct):
    name: str
    done: int
    reviewed: int
    mean_seconds: float | None


class Dashboard(msgspec.Struct):
    """`days` has what each person finished or approved on each of the last 30 days.

    `times` counts the latest documents below, between and above the `time_edges`, in seconds.
    The counts of types are the gold's, and lag behind until it is all `indexed`.
    """

    documents: dict[str, int]
    people: list[Throughput]
    days: dict[date, dict[str, int]]
    time_edges: list[int]
    times: list[int]
    median_seconds: float | None
    span_types: dict[str, int]
    link_types: dict[str, int]
    indexed: bool


@endpoint(Role.REVIEWER)
def progress(member: Member) -> Dashboard:
    """The dashboard's figures."""
    project = member.project
    indexed = indexing.catch_up(project)
    (times, median), types = dashboard.times(project), dashboard.types(project)
    return Dashboard(
        documents=projects.status_counts(project),
        people=msgspec.convert(dashboard.people(project), list[Throughput], from_attributes=True),
        days={day: dict(counts) for day, counts in dashboard.days(project).items()},
        time_edges=list(dashboard.TIME_EDGES),
        times=times,
        median_seconds=median,
        span_types=dict(types[False]),
        link_types=dict(types[True]),
        indexed=indexed,
    )


@endpoint(Role.REVIEWER)
def fetch_agreement(member: Member) -> Report[Agreement]:
    """Agreement between each two annotators, and with the gold, whose name is empty."""
    return _report(agreement.report(member.project, again=False), Agreement)


@endpoint(Role.REVIEWER)
def renew_agreement(member: Member) -> Report[Agreement]:
    """Work out the agreement again at once, if it is outdated."""
    return _report(agreement.report(member.project, again=True), Agreement)


@endpoint(Role.REVIEWER)
def fetch_consistency(member: Member) -> Report[Consistency]:
    """The phrases that the gold treats unevenly."""
    return _report(consistency.report(member.project, again=False), Consistency)


@endpoint(Role.REVIEWER)
def renew_consistency(member: Member) -> Report[Consistency]:
    """Look for uneven phrases again at once, if the gold has changed."""
    return _report(consistency.report(member.project, again=True), Consistency)


def _report(found: reports.Report, shape: type[Figures]) -> Report[Figures]:
    result = msgspec.convert(found.result, shape) if found.result else None
    return Report(result, found.outdated, state_of(found.job) if found.job else None)
