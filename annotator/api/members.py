"""A project's members, their roles, and the links that let people in."""

from datetime import datetime

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.api.endpoints import endpoint
from annotator.api.paging import Page, Paging, each, page_of
from annotator.api.protocol import Id, Input, valid
from annotator.forms.projects import NewMemberForm
from annotator.models import Invitation, Role
from annotator.services import accounts, projects
from annotator.services.access import Member


class RoleChoice(Input):
    role: Role


class NewMember(Input):
    """`password` is only for someone who has no account yet, and creates it."""

    username: str
    role: Role
    password: str = ""


class Person(msgspec.Struct):
    id: int
    username: str


class Membership(Person):
    role: Role


class OpenInvitation(msgspec.Struct):
    id: int
    role: Role
    link: str
    works_once: bool
    expires_at: datetime


class ResetLink(msgspec.Struct):
    link: str


@endpoint(Role.REVIEWER)
def people(request: HttpRequest, member: Member, query: Paging) -> Page[Person]:
    """Those who can be assigned documents: the members and the site admins."""
    rows = projects.people_in(member.project).values_list("pk", "username")
    return page_of(request, query, rows, each(lambda row: Person(*row)))


@endpoint(Role.ADMIN)
def listing(request: HttpRequest, member: Member, query: Paging) -> Page[Membership]:
    """The members, with their roles."""
    found = member.project.memberships.order_by("user__username")
    rows = found.values_list("user", "user__username", "role")
    return page_of(request, query, rows, each(lambda row: Membership(*row)))


@endpoint(Role.ADMIN, 201)
def add(member: Member, body: NewMember) -> Membership:
    """Add a member by name."""
    form = valid(NewMemberForm(member.project, body.given()))
    with transaction.atomic():
        user = form.account()
        projects.set_role(member.project, user, body.role)
    return Membership(user.pk, user.username, body.role)


@endpoint(Role.ADMIN)
def change(member: Member, user_id: Id, body: RoleChoice) -> Membership:
    """Change a member's role."""
    user = _user(member, user_id)
    projects.set_role(member.project, user, body.role)
    return Membership(user.pk, user.username, body.role)


@endpoint(Role.ADMIN)
def remove(member: Member, user_id: Id) -> None:
    """Remove a member, and keep their work."""
    projects.set_role(member.project, _user(member, user_id), None)


@endpoint(Role.ADMIN)
def reset_link(request: HttpRequest, member: Member, user_id: Id) -> ResetLink:
    """Make a link with which a member chooses a new password.

    It works once, for a day. For a member of projects that you do not lead, ask a site admin.
    """
    path = accounts.reset_path(member.user, _user(member, user_id))
    return ResetLink(request.build_absolute_uri(path))


@endpoint(Role.ADMIN)
def invitations(request: HttpRequest, member: Member, query: Paging) -> Page[OpenInvitation]:
    """The open invitations."""
    found = accounts.open_invitations().filter(project=member.project).order_by("pk")
    return page_of(request, query, found, each(lambda one: _invitation(request, one)))


@endpoint(Role.ADMIN, 201)
def invite(request: HttpRequest, member: Member, body: RoleChoice) -> OpenInvitation:
    """Make a link with which someone joins."""
    return _invitation(request, accounts.invite(member.project, body.role))


@endpoint(Role.ADMIN)
def withdraw(member: Member, invitation_id: Id) -> None:
    """Withdraw an invitation."""
    get_object_or_404(member.project.invitations, pk=invitation_id).delete()


def _user(member: Member, user_id: int) -> User:
    return get_object_or_404(member.project.memberships, user_id=user_id).user


def _invitation(request: HttpRequest, one: Invitation) -> OpenInvitation:
    link = request.build_absolute_uri(accounts.path_of(one))
    return OpenInvitation(one.pk, Role(one.role), link, one.works_once, one.expires_at)
