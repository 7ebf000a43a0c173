"""Creating and finding projects, and keeping their members."""

import unicodedata
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.models import Document, Membership, Project, Role
from annotator.services import assignments, schemas
from mlcore.errors import UserError
from mlcore.schema import Schema

_MAX_NAME_LENGTH = 100


@transaction.atomic
def create(
    name: str, admin: User | None = None, schema: Schema | None = None, guidelines: str = ""
) -> Project:
    project = Project.objects.create(name=_free_name(name), guidelines=guidelines)
    if schema:
        schemas.change(project, lambda _: schema)
    if admin:
        Membership.objects.create(project=project, user=admin, role=Role.ADMIN)
    return project


def describe(project: Project, name: str, guidelines: str) -> None:
    project.name, project.guidelines = _free_name(name, project), guidelines
    project.save(update_fields=["name", "guidelines"])


def _free_name(name: str, owner: Project | None = None) -> str:
    name = name.strip()
    if not name or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"A project's name needs 1 to {_MAX_NAME_LENGTH} printable characters.")
    if find(name) not in (None, owner):
        raise UserError(f"There is already a project called {name}.")
    return name


def find(name: str) -> Project | None:
    # Compared here, because SQLite knows the letter case of ASCII alone.
    names = Project.objects.values_list("pk", "name")
    found = [pk for pk, other in names if _folded(other) == _folded(name)]
    return Project.objects.filter(pk__in=found).first()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


def named(name: str) -> Project:
    if project := find(name):
        return project
    names = ", ".join(Project.objects.order_by("name").values_list("name", flat=True)[:20])
    hint = f"The projects are: {names}." if names else "`glossator import` creates one."
    raise UserError(f"There is no project called {name}. {hint}")


def people_in(project: Project) -> QuerySet[User]:
    """Its members, and the site admins, who are admins of every project."""
    members = Q(pk__in=project.memberships.values("user"))
    return User.objects.filter(members | Q(is_superuser=True)).order_by("username")


def everyone_in(project: Project) -> QuerySet[User]:
    """Its members, and all others who have had a turn at one of its documents."""
    members = Q(pk__in=project.memberships.values("user"))
    worked = Exists(project.assignments.filter(user=OuterRef("pk")))
    return User.objects.filter(members | worked).order_by("username")


def user_among(people: QuerySet[User], name: str, otherwise: str) -> User:
    found = {user.username: user for user in people}
    alike = (user for username, user in found.items() if _folded(username) == _folded(name))
    if user := found.get(name) or next(alike, None):
        return user
    hint = f" Choose from: {', '.join(list(found)[:20])}." if found else ""
    raise UserError(f"{name} {otherwise}.{hint}")


def status_counts(project: Project) -> dict[str, int]:
    return with_status_counts([project])[0][1]


def with_status_counts(projects: Iterable[Project]) -> list[tuple[Project, dict[str, int]]]:
    found = {one.pk: (one, dict.fromkeys(Document.Status.values, 0)) for one in projects}
    groups = Document.objects.filter(project__in=list(found)).values_list("project", "status")
    for project_id, status, count in groups.annotate(Count("pk")):
        found[project_id][1][status] = count
    return list(found.values())


@transaction.atomic
def set_role(project: Project, user: User, role: Role | None) -> None:
    """With no role the user leaves, and their work stays. Their open slots are freed."""
    admins = project.locked().memberships.filter(role=Role.ADMIN)
    if (
        role != Role.ADMIN
        and [admin.user_id for admin in admins] == [user.pk]
        and not user.is_superuser
    ):
        raise UserError("A project needs an admin. Make someone else admin first.")
    if role:
        project.memberships.update_or_create(user=user, defaults={"role": role})
    else:
        project.memberships.filter(user=user).delete()
        # Or they could come back by a link that they still have.
        project.invitations.filter(role=Role.ANNOTATOR).delete()
        theirs = project.assignments.filter(user=user)
        transaction.on_commit(lambda: assignments.release_all(project, theirs))
