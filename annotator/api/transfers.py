"""Imports, which are previewed and then run, and exports."""

from dataclasses import replace
from typing import Literal

import msgspec
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404

from annotator.api.endpoints import endpoint
from annotator.api.jobs import JobState, state_of
from annotator.api.protocol import File, Id, Input, Short, valid
from annotator.forms.transfer import ImportForm, OutputForm, PasteForm, SelectionForm
from annotator.models import Job, Role
from annotator.services import exporting, lookups, projects, transfers
from annotator.services.access import Member
from mlcore.errors import UserError


class Upload(msgspec.Struct):
    files: list[File]
    paths: list[str] = []


class Pasted(Input):
    """With `split`, a blank line starts a new document."""

    text: str
    name: str = ""
    split: bool = False


class Column(Input):
    column: str


class ImportOrder(Input):
    """What the files' annotations become. With `member`, they are the work of that username.

    In `partial` gold, what is not marked is unknown rather than absent. `replace` replaces the
    gold, or that member's work, that a document has. `skip_bad` leaves out what has errors.
    """

    becomes: Literal["suggestions", "gold", "partial", "member"] = "suggestions"
    member: Short | None = None
    replace: bool = False
    skip_bad: bool = False


class Selection(Input):
    """The work of the username `member` or, with none, the gold.

    `with_unannotated` adds the documents that lack it, as texts alone.
    """

    member: Short | None = None
    status: Literal["new", "started", "review", "gold", "done"] | None = None
    folder: Short = ""
    with_unannotated: bool = False


class ExportOrder(Selection):
    """`split` gives percentages for train, dev and test, such as `80/10/10`.

    `column_per_type` keeps nested spans in `iob` and `bioes`.
    """

    format: str = "brat"
    column_per_type: bool = False
    split: str = ""
    seed: int = 0


class ExportPlan(msgspec.Struct):
    """`left_out` counts documents by the reason."""

    documents: int
    left_out: dict[str, int]


@endpoint(Role.ADMIN, 202, form=Upload)
def upload(request: HttpRequest, member: Member) -> JobState:
    """Upload files or zips, and preview their import.

    Nothing changes until the preview is run. A file's name loses its folders, so to keep them
    send one of `paths` for each file.

    The job's result says what would arrive, and lists the `problems`.
    """
    files = request.FILES.getlist("files")
    given = [path for path in request.POST.getlist("paths") if path]
    paths = given or [str(file.name) for file in files]
    if not files or len(paths) != len(files):
        raise UserError("Send a multipart form with files, and with a path for each or for none.")
    return state_of(transfers.request_preview(member, list(zip(paths, files, strict=True))))


@endpoint(Role.ADMIN, 202)
def paste(member: Member, body: Pasted) -> JobState:
    """Preview the import of a plain text."""
    form = valid(PasteForm(body.given()))
    return state_of(transfers.request_preview(member, form.named_files(), "Pasted text"))


@endpoint(Role.ADMIN, 202)
def choose_column(member: Member, job_id: Id, body: Column) -> JobState:
    """Preview again, with the text taken from another of the preview's `columns`."""
    preview = _preview(member, job_id)
    if body.column not in preview.result["columns"]:
        raise UserError(f"The columns are: {', '.join(preview.result['columns']) or 'none'}.")
    return state_of(transfers.request_column(member, preview, body.column))


@endpoint(Role.ADMIN, 202)
def run_import(member: Member, job_id: Id, body: ImportOrder) -> JobState:
    """Import what a preview found."""
    preview, people = _preview(member, job_id), projects.people_in(member.project)
    found = preview.result
    if not (found["documents"] or found["new_types"]):
        raise UserError("The preview found nothing to import. Its problems say why.")
    if found["errors"] and not body.skip_bad:
        raise UserError("The files have errors. Mend them, or leave those parts out by skip_bad.")
    if body.member and body.becomes != "member":
        raise UserError('To import the work of a member, send "becomes": "member" too.')
    whose = body.member and projects.user_among(people, body.member, "is not a member").pk
    form = valid(ImportForm(member.project, found, body.given() | {"member": whose}))
    return state_of(transfers.request_import(member, preview, form.options()))


@endpoint(Role.REVIEWER)
def plan_export(member: Member, query: Selection) -> ExportPlan:
    """How many documents an export would hold."""
    plan = exporting.plan(member.project, _selection(member, query))
    return ExportPlan(plan.total, plan.left_out)


@endpoint(Role.REVIEWER, 202)
def export(member: Member, body: ExportOrder) -> JobState:
    """Start an export, in one of the formats of `choices/`."""
    output = valid(OutputForm(body.given() | {"splits": bool(body.split)})).cleaned_data
    selection = replace(_selection(member, body), split=output["split"], seed=output["seed"])
    return state_of(
        transfers.request_export(member, selection, output["format"], output["column_per_type"])
    )


@endpoint(Role.REVIEWER)
def download(member: Member, job_id: Id) -> FileResponse:
    """The file of an export that is done.

    It is kept for 7 days.
    """
    return lookups.exported_file(member, job_id)


def _preview(member: Member, job_id: int) -> Job:
    job = get_object_or_404(member.project.jobs, pk=job_id, kind=Job.Kind.PREVIEW)
    if job.state != Job.State.DONE:
        raise UserError(f"The preview must be done, and its state is {job.state}.")
    return job


def _selection(member: Member, wanted: Selection) -> exporting.Selection:
    people = exporting.workers_on(member.project)
    whose = wanted.member and projects.user_among(people, wanted.member, "has no work here").pk
    return valid(SelectionForm(member.project, wanted.given() | {"member": whose})).selection()
