"""Who may see and do what. A site admin is an admin of every project."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from annotator.models import Document, Membership, Project, Role
from annotator.models.prepared import Row, prepared


@dataclass(frozen=True)
class Member:
    user: User
    project: Project
    role: Role

    @property
    def is_admin(self) -> bool:
        return self.role.includes(Role.ADMIN)

    @property
    def can_review(self) -> bool:
        return self.role.includes(Role.REVIEWER)


def projects_of(user: User) -> QuerySet[Project]:
    return (
        Project.objects.all()
        if user.is_superuser
        else Project.objects.filter(memberships__user=user)
    )


def member_of(user: User, project_id: int, needs: Role = Role.ANNOTATOR) -> Member:
    return at_least(needs, _member(user, _one(_project(project_id))))


def document_for(
    user: User, document_id: int, needs: Role = Role.ANNOTATOR, project_id: int | None = None
) -> tuple[Member, Document]:
    """It may be one whose text has been corrected since, for the tabs that are open on it."""
    document = _one(_document(document_id))
    deleted = document.latest().removed_at
    if deleted or project_id not in (None, document.project_id):
        raise Http404
    return at_least(needs, _member(user, document.project)), document


def has_role(user: User, project: Project, needs: Role) -> bool:
    try:
        return _member(user, project).role.includes(needs)
    except Http404:
        return False


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only a site admin can create projects.")


def at_least(needs: Role, member: Member) -> Member:
    if not member.role.includes(needs):
        raise PermissionDenied(f"This needs the {needs.value} role in this project.")
    return member


def _member(user: User, project: Project) -> Member:
    if user.is_superuser:
        return Member(user, project, Role.ADMIN)
    # Outsiders do not learn that the project exists.
    return Member(user, project, Role(_one(_role(project.pk, user.pk))))


def _one(rows: list[Row]) -> Row:
    if not rows:
        raise Http404
    return rows[0]


@prepared
def _project(project_id: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project_id)


@prepared
def _document(document_id: int) -> QuerySet[Document]:
    documents = Document.with_removed.select_related("project").defer("project__guidelines")
    return documents.filter(pk=document_id, project__removed_at=None)


@prepared
def _role(project_id: int, user_id: int) -> "QuerySet[Membership, str]":
    own = Membership.objects.filter(project=project_id, user=user_id)
    return own.values_list("role", flat=True)
