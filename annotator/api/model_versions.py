"""A project's model versions: their scores and errors on today's gold, and their files."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404

from annotator.api.disputes import Dispute, dispute
from annotator.api.endpoints import endpoint
from annotator.api.jobs import JobState, state_of
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import File, Id, Input, fields_of, valid
from annotator.forms.training import LoadForm
from annotator.models import ModelVersion, Role
from annotator.services import error_lists, held_out, lookups, model_files, training
from annotator.services.access import Member
from mlcore.evaluation.estimates import Difference, Estimate, Row
from mlcore.evaluation.outcomes import Kind, Outcome
from mlcore.evaluation.scoring import Counts
from mlcore.saved.manifest import Manifest

_DECISIONS = ("accepted", "bulk_accepted", "corrected", "rejected")


class LoadOptions(Input, kw_only=True):
    add_types: bool = True


class ModelUpload(LoadOptions):
    upload: File


class Against(Input):
    against: Id | None = None


class ErrorQuery(Paging):
    of: Literal["spans", "relations"] = "spans"
    kind: Kind | None = None
    gold: str | None = None
    predicted: str | None = None


class Version(msgspec.Struct):
    """`verdict` says why it went live by itself, or was `held_back`.

    `decisions` counts what people made of its suggestions, and `curves` are its losses.
    """

    number: int
    live: bool
    uploaded: bool
    held_back: bool
    verdict: str
    decisions: dict[str, int]
    curves: list[dict[str, Any]]
    manifest: Manifest
    created_at: datetime


class Score(msgspec.Struct):
    """Of one `type` or, with "", of the whole `part`. `interval` is the 95% one of F1."""

    part: str
    type: str
    counts: Counts
    precision: float
    recall: float
    f1: float
    interval: tuple[float, float] | None


class Gain(msgspec.Struct):
    """The `change` in F1 over the other version, with its 95% `interval`."""

    part: str
    type: str
    change: float
    interval: tuple[float, float] | None


class Cell(msgspec.Struct):
    """Of the confusion matrix. A side that says nothing has "" for its type."""

    is_link: bool
    kind: Kind
    gold: str
    predicted: str
    count: int


class Assessment(msgspec.Struct):
    """On the `held_out` documents. `gains` are on those that are `shared` with the other one."""

    held_out: int
    scores: list[Score]
    outcomes: list[Cell]
    shared: int
    gains: list[Gain]


@endpoint(Role.ADMIN)
def listing(request: HttpRequest, member: Member, query: Paging) -> Page[Version]:
    """The versions, newest first."""
    return page_of(request, query, member.project.versions.order_by("-number"), each(_shown))


@endpoint(Role.ADMIN, 202, form=ModelUpload)
def load(request: HttpRequest, member: Member) -> JobState:
    """Load a zip that was downloaded from any project, as a new version."""
    form = valid(LoadForm(fields_of(request.POST, LoadOptions).given(), request.FILES))
    return state_of(model_files.request_loading(member, **form.cleaned_data))


@endpoint(Role.ADMIN)
def fetch(member: Member, number: Id) -> Version:
    """One version."""
    return _shown(_version(member, number))


@endpoint(Role.ADMIN)
def scores(member: Member, number: Id, query: Against) -> Assessment:
    """A version's scores on today's gold, and its gains `against` another version."""
    now = held_out.HeldOut(member.project)
    results = now.results(_version(member, number))
    other = now.results(_version(member, query.against)) if query.against is not None else {}
    shared, differences = held_out.compare(results, other) if results and other else (0, {})
    totals = error_lists.totals(results.values())
    return Assessment(
        len(results),
        [_score(*pair) for pair in held_out.estimate(results).items()],
        [Cell(one.is_link, one.kind, *one.types, count) for one, count in totals.items()],
        shared,
        [_gain(*pair) for pair in differences.items()],
    )


@endpoint(Role.ADMIN)
def errors(request: HttpRequest, member: Member, number: Id, query: ErrorQuery) -> Page[Dispute]:
    """A version's errors on its held-out documents.

    `gold` and `predicted` are types, or empty for a side that says nothing.
    """

    def wanted(one: Outcome) -> bool:
        asked = zip((query.kind, query.gold, query.predicted), (one.kind, *one.types), strict=True)
        return one.is_link == (query.of == "relations") and all(a in (None, b) for a, b in asked)

    def shown(one: error_lists.Error) -> Dispute:
        return dispute(one.document_id, one.document.name, one.document.text, one.match)

    version, now = _version(member, number), held_out.HeldOut(member.project)
    found = error_lists.ErrorList(now, version, now.results(version), wanted)
    return page_of(request, query, found, each(shown))


@endpoint(Role.ADMIN)
def activate(member: Member, number: Id) -> Version:
    """Make a version live."""
    training.activate(version := _version(member, number))
    return _shown(version)


@endpoint(Role.ADMIN)
def download(member: Member, number: Id) -> FileResponse:
    """A version as a zip."""
    return lookups.model_file(_version(member, number))


def _version(member: Member, number: int) -> ModelVersion:
    return get_object_or_404(member.project.versions, number=number)


def _shown(one: ModelVersion) -> Version:
    return Version(
        number=one.number,
        live=one.pk == one.project.active_model_id,
        uploaded=one.uploaded,
        held_back=one.held_back,
        verdict=one.verdict,
        decisions={name: getattr(one, name) for name in _DECISIONS},
        curves=one.curves,
        manifest=one.manifest,
        created_at=one.created_at,
    )


def _score(row: Row, found: Estimate) -> Score:
    counts = found.counts
    return Score(*row, counts, counts.precision, counts.recall, counts.f1, found.interval)


def _gain(row: Row, found: Difference) -> Gain:
    return Gain(*row, found.change, found.interval)
