"""Listing, creating, setting up and deleting projects."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.forms.projects import NewProjectForm, ProjectSettingsForm
from annotator.forms.teams import TeamForm
from annotator.models import Role
from annotator.services import access, demo, projects, removal, team_settings
from annotator.views.pages import Request, posted, project_page, reporting
from mlcore.errors import UserError


def listing(request: Request) -> HttpResponse:
    found = access.projects_of(request.user).order_by("name")
    counted = projects.with_status_counts(found)
    context = {
        "projects": [(one, counts, sum(counts.values())) for one, counts in counted],
        "deleted": removal.deleted_projects(request.user),
        "kept_days": removal.KEPT_FOR.days,
    }
    return render(request, "projects/list.html", context)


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
    """With `annotate`, straight into its first open document."""
    access.require_site_admin(request.user)
    project = demo.open_demo(request.user)
    return redirect("next_to_do", project.pk) if "annotate" in request.POST else redirect(project)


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
    team = TeamForm(project)
    return project_page(
        request, member, "projects/settings.html", form=form, team=team, kept=removal.KEPT_FOR
    )


@require_POST
def save_team(request: Request, project_id: int) -> HttpResponse:
    member = access.member_of(request.user, project_id, Role.ADMIN)
    form = TeamForm(member.project, request.POST)
    with reporting(request):
        outcome = team_settings.change(member, form.checked())
        messages.success(request, f"The settings are saved. {outcome}")
    return redirect("settings", project_id)


@require_POST
def delete(request: Request, project_id: int) -> HttpResponse:
    project = access.member_of(request.user, project_id, Role.ADMIN).project
    removal.delete_project(project)
    messages.success(request, f"{project} is deleted. You can restore it below.")
    return redirect("projects")


@require_POST
def restore(request: Request, project_id: int) -> HttpResponse:
    project = get_object_or_404(removal.deleted_projects(request.user), pk=project_id)
    removal.restore_project(project)
    return redirect(project)
