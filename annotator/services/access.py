"""Who may see and do what. A site admin is an admin of every project."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.models import Document, Membership, Project, Role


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
    member = _member(user, get_object_or_404(Project, pk=project_id))
    if not member.role.includes(needs):
        raise PermissionDenied(f"This needs the {needs.value} role in this project.")
    return member


def document_for(user: User, document_id: int) -> tuple[Member, Document]:
    documents = Document.objects.select_related("project").defer("project__guidelines")
    document = get_object_or_404(documents, pk=document_id)
    return _member(user, document.project), document


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only a site admin can create projects.")


def _member(user: User, project: Project) -> Member:
    if user.is_superuser:
        return Member(user, project, Role.ADMIN)
    membership = Membership.objects.filter(project=project, user=user).first()
    if membership is None:
        # Outsiders do not learn that the project exists.
        raise Http404
    return Member(user, project, Role(membership.role))
