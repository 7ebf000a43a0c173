"""Links that let someone join a project, or choose a new password, with no email."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from annotator.models import Invitation, Membership, Project, Role
from mlcore.errors import UserError

INVITATION_LASTS = timedelta(days=7)


def invite(project: Project, role: Role) -> Invitation:
    return project.invitations.create(role=role, expires_at=timezone.now() + INVITATION_LASTS)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now(), project__removed_at=None)


def path_of(invitation: Invitation) -> str:
    return reverse("join", args=[invitation.pk, _token(invitation)])


def invitation_at(invitation_id: int, token: str) -> Invitation | None:
    found = open_invitations().filter(pk=invitation_id).first()
    return found if found and constant_time_compare(token, _token(found)) else None


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    """A member never gets a lower role by it, and does not then use it up."""
    project = invitation.project.locked()
    if not open_invitations().filter(pk=invitation.pk).exists():
        raise UserError("This invitation has just been used or withdrawn.")
    old = project.memberships.filter(user=user).first()
    if old and Role(old.role).includes(Role(invitation.role)):
        return
    project.memberships.update_or_create(user=user, defaults={"role": invitation.role})
    if invitation.works_once:
        invitation.delete()


def reset_path(admin: User, user: User) -> str:
    """Whoever holds it can become that user, so it must open nothing that the admin cannot."""
    if not admin.is_superuser:
        led = Membership.objects.filter(user=admin, role=Role.ADMIN).values("project")
        if user.is_superuser or user.memberships.exclude(project__in=led).exists():
            raise UserError(
                f"{user} can open projects that you do not lead, so ask a site admin for the link."
            )
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[key, default_token_generator.make_token(user)])


def _token(invitation: Invitation) -> str:
    value = f"{invitation.pk} {invitation.role} {int(invitation.expires_at.timestamp())}"
    return salted_hmac("glossator.invitation", value, algorithm="sha256").hexdigest()[:32]
