"""The import and export pages."""

from dataclasses import replace

from django.conf import settings
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.forms.transfer import ImportForm, OutputForm, PasteForm, SelectionForm, UploadForm
from annotator.models import Job, Role
from annotator.services import access, exporting, jobs, lookups, transfers
from annotator.views.jobs import recent_jobs
from annotator.views.pages import Request, posted, project_page
from mlcore.errors import UserError
from mlcore.formats import limits


def import_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    pasting = "text" in request.POST
    upload = UploadForm(None if pasting else posted(request), request.FILES or None)
    paste = PasteForm(request.POST if pasting else None)
    form = paste if pasting else upload
    if form.is_valid():
        job = transfers.request_preview(member, form.named_files(), "Pasted text" * pasting)
        return redirect("import_preview", project_id, job.pk)
    return project_page(
        request,
        member,
        "transfer/import.html",
        upload=upload,
        paste=paste,
        most_bytes=settings.MAX_UPLOAD_BYTES,
        most_files=settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        limits=limits,
        **recent_jobs(member, Job.Kind.IMPORT),
    )


def preview_page(request: Request, project_id: int, job_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    job = get_object_or_404(member.project.jobs, pk=job_id, kind=Job.Kind.PREVIEW)
    form = None
    column = request.POST.get("column")
    # Even on a press of Import: what arrives must be what was previewed.
    if column in job.result.get("columns", ()) and column != job.parameters["column"]:
        again = transfers.request_column(member, job, str(column))
        return redirect("import_preview", project_id, again.pk)
    if job.result.get("documents") or job.result.get("new_types"):
        form = ImportForm(
            member.project, job.result, None if "again" in request.POST else posted(request)
        )
        if form.is_valid():
            transfers.request_import(member, job, form.options())
            return redirect("import", project_id)
    return project_page(
        request,
        member,
        "transfer/preview.html",
        job=job,
        found=job.result,
        form=form,
        busy=job.is_open,
        has_worker=jobs.has_worker(Job.Kind.PREVIEW),
    )


def export_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    recent = recent_jobs(member, Job.Kind.EXPORT)
    if request.headers.get("HX-Target") == "live":
        return project_page(request, member, "transfer/exports.html", **recent)
    choice = SelectionForm(member.project, posted(request) or request.GET)
    selection = choice.selection() if choice.is_valid() else exporting.Selection()
    plan = exporting.plan(member.project, selection)
    if request.headers.get("HX-Target") == "plan":
        return render(request, "transfer/plan.html", {"plan": plan})
    output = OutputForm(posted(request))
    if output.is_valid() and choice.is_valid():
        data = output.cleaned_data
        selection = replace(selection, split=data["split"], seed=data["seed"] or 0)
        try:
            transfers.request_export(member, selection, data["format"], data["column_per_type"])
        except UserError as error:
            choice.add_error(None, str(error))
        else:
            # The form keeps its choices, for the next export.
            chosen = request.POST.copy()
            chosen.pop("csrfmiddlewaretoken", None)
            return redirect(f"{request.path}?{chosen.urlencode()}")
    if "format" in request.GET and not request.POST:
        output = OutputForm(request.GET)
    return project_page(
        request, member, "transfer/export.html", choice=choice, output=output, plan=plan, **recent
    )


def download(request: Request, project_id: int, job_id: int) -> FileResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    return lookups.exported_file(member, job_id)


def listing(request: Request, project_id: int, job_id: int) -> FileResponse:
    return lookups.listing_file(access.member_of(request.user, project_id, Role.REVIEWER), job_id)
