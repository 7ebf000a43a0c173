"""Listing, creating and naming projects."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.projects import NewProjectForm, ProjectSettingsForm
from annotator.models import Document, Role
from annotator.services import access, demo, projects
from annotator.views.pages import Request, posted, project_page
from mlcore.errors import UserError


def listing(request: Request) -> HttpResponse:
    found = (
        access.projects_of(request.user)
        .order_by("name")
        .annotate(
            total=Count("documents"),
            gold=Count("documents", filter=Q(documents__status=Document.Status.GOLD)),
        )
    )
    return render(request, "projects/list.html", {"projects": found})


def create(request: Request) -> HttpResponse:
    access.require_site_admin(request.user)
    form = NewProjectForm(posted(request))
    if form.is_valid():
        try:
            project = projects.create(form.cleaned_data["name"], request.user, form.schema())
            return redirect("import", project.pk)
        except UserError as error:
            form.add_error("name", str(error))
    return render(request, "projects/new.html", {"form": form})


@require_POST
def open_demo(request: Request) -> HttpResponse:
    access.require_site_admin(request.user)
    return redirect(demo.open_demo(request.user))


def settings(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    project = member.project
    form = ProjectSettingsForm(
        posted(request), initial={"name": project.name, "guidelines": project.guidelines}
    )
    if form.is_valid():
        try:
            projects.describe(project, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", project_id)
        except UserError as error:
            form.add_error("name", str(error))
    return project_page(request, member, "projects/settings.html", form=form)
