"""Listing, creating, setting up and deleting projects."""

from collections.abc import Iterator
from datetime import datetime

import msgspec
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from msgspec import UNSET, UnsetType

from annotator.api.documents import Deleted
from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import Id, Input, valid
from annotator.forms.projects import NewProjectForm, ProjectSettingsForm
from annotator.forms.teams import TeamForm
from annotator.models import Project, Role
from annotator.services import access, demo, projects, removal, team_settings
from annotator.services.access import Member


class NewProject(Input):
    """`template` names the types to start with: see `choices/`."""

    name: str
    template: str = "none"


class ProjectChange(Input):
    name: str | UnsetType = UNSET
    guidelines: str | UnsetType = UNSET


class TeamSettings(Input):
    """`annotators` people annotate each of `sample_percent` of the documents, and one the rest.

    `blind_sample` shows no suggestions where several annotate. `review_all` has one person's work
    reviewed too. Abandoned work returns to the queue after `hold_days`.
    """

    annotators: int | UnsetType = UNSET
    sample_percent: int | UnsetType = UNSET
    blind_sample: bool | UnsetType = UNSET
    review_all: bool | UnsetType = UNSET
    hold_days: int | UnsetType = UNSET


class ProjectState(msgspec.Struct):
    """`role` is yours. `documents` counts them by status."""

    id: int
    name: str
    guidelines: str
    role: Role
    documents: dict[str, int]
    created_at: datetime


@endpoint(None)
def listing(request: HttpRequest, user: User, query: Paging) -> Page[ProjectState]:
    """Your projects, by name."""
    found = access.projects_of(user).order_by("name")
    # A site admin is an admin of each, member or not.
    roles = {} if user.is_superuser else dict(user.memberships.values_list("project", "role"))

    def shown(some: list[Project]) -> Iterator[ProjectState]:
        for one, counts in projects.with_status_counts(some):
            yield _with_counts(one, Role(roles.get(one.pk, Role.ADMIN)), counts)

    return page_of(request, query, found, shown)


@endpoint(None, 201)
def create(user: User, body: NewProject) -> ProjectState:
    """Create a project.

    Only a site admin can.
    """
    access.require_site_admin(user)
    form = valid(NewProjectForm(body.given()))
    return _as_seen_by(user, projects.create(form.cleaned_data["name"], user, form.schema()))


@endpoint(None)
def open_demo(user: User) -> ProjectState:
    """Create the demo project unless it is there, and start its first training.

    Only a site admin can.
    """
    access.require_site_admin(user)
    return _as_seen_by(user, demo.open_demo(user))


@endpoint(Role.ANNOTATOR)
def fetch(member: Member) -> ProjectState:
    """One project."""
    return _state(member)


@endpoint(Role.ADMIN)
def change(member: Member, body: ProjectChange) -> ProjectState:
    """Change a project's name or guidelines."""
    now = {"name": member.project.name, "guidelines": member.project.guidelines}
    projects.describe(member.project, **valid(ProjectSettingsForm(now | body.given())).cleaned_data)
    return _state(member)


@endpoint(Role.ADMIN)
def delete(member: Member) -> None:
    """Delete a project, which can be restored for 30 days."""
    removal.delete_project(member.project)


@endpoint(None)
def deleted(request: HttpRequest, user: User, query: Paging) -> Page[Deleted]:
    """The deleted projects that you can restore."""
    rows = removal.deleted_projects(user).values_list("pk", "name", "removed_at")
    return page_of(request, query, rows, each(lambda row: Deleted(*row)))


@endpoint(None)
def restore(user: User, project_id: Id) -> ProjectState:
    """Restore a deleted project of which you are an admin."""
    project = get_object_or_404(removal.deleted_projects(user), pk=project_id)
    removal.restore_project(project)
    return _as_seen_by(user, project)


@endpoint(Role.ADMIN)
def team(member: Member) -> TeamSettings:
    """How work is shared out and reviewed."""
    return TeamSettings(**TeamForm(member.project).initial)


@endpoint(Role.ADMIN)
def change_team(member: Member, body: TeamSettings) -> TeamSettings:
    """Change how work is shared out and reviewed, also for the documents under way."""
    values = {**TeamForm(member.project).initial, **body.given()}
    team_settings.change(member, valid(TeamForm(member.project, values)).cleaned_data)
    return TeamSettings(**values)


def _as_seen_by(user: User, project: Project) -> ProjectState:
    return _state(access.member_of(user, project.pk))


def _state(member: Member) -> ProjectState:
    return _with_counts(member.project, member.role, projects.status_counts(member.project))


def _with_counts(one: Project, role: Role, counts: dict[str, int]) -> ProjectState:
    return ProjectState(one.pk, one.name, one.guidelines, role, counts, one.created_at)
