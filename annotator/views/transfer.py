"""The import and export pages."""

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotator.forms.transfer import ExportForm, ImportForm
from annotator.models import Job, Role
from annotator.services import access, projects, transfers
from annotator.views.jobs import recent_jobs
from annotator.views.pages import Request, posted, project_page
from mlcore.errors import UserError


def import_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        transfers.request_import(member, form.named_files(), form.options())
        return redirect("import", project_id)
    return project_page(
        request, member, "transfer/import.html", form=form, **recent_jobs(member, Job.Kind.IMPORT)
    )


def export_page(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    form = ExportForm(posted(request))
    if form.is_valid():
        try:
            transfers.request_export(member, form.cleaned_data["format"])
        except UserError as error:
            messages.error(request, str(error))
        return redirect("export", project_id)
    counts = projects.status_counts(member.project)
    return project_page(
        request,
        member,
        "transfer/export.html",
        form=form,
        gold=counts["gold"],
        not_gold=sum(counts.values()) - counts["gold"],
        **recent_jobs(member, Job.Kind.EXPORT),
    )


def download(request: Request, project_id: int, job_id: int) -> FileResponse:
    member = access.member_of(request.user, project_id, Role.REVIEWER)
    job = get_object_or_404(
        member.project.jobs, pk=job_id, kind=Job.Kind.EXPORT, state=Job.State.DONE
    )
    return FileResponse(
        default_storage.open(job.result["file"]), as_attachment=True, filename=job.result["name"]
    )
