"""Personal tokens, with which a script acts as their owner."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.models import Token
from annotator.models.prepared import prepared
from mlcore.errors import UserError

MOST, MAX_NAME_LENGTH = 50, 100
# It lets a secret scanner know one.
_PREFIX = "glossator_"
# So that a script which only reads does not write on each request.
_USE_NOTED_EVERY = timedelta(minutes=5)


def create(user: User, name: str) -> str:
    """Gives the token itself, which is not kept."""
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"A token's name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    if owned_by(user).filter(name=name).exists():
        raise UserError(f"You already have a token called {name}.")
    if owned_by(user).count() >= MOST:
        raise UserError(f"You have {MOST} tokens. Revoke one first.")
    secret = _PREFIX + secrets.token_hex(32)
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def owned_by(user: User) -> QuerySet[Token]:
    return Token.objects.filter(user=user).order_by("-pk")


def revoke(user: User, token_id: int) -> Token:
    token = get_object_or_404(owned_by(user), pk=token_id)
    token.delete()
    return token


def owner_of(secret: str) -> User | None:
    token, now = next(iter(_token(_digest(secret))), None), timezone.now()
    if token is None:
        return None
    if token.used_at is None or token.used_at < now - _USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token.user


@prepared
def _token(digest: str) -> QuerySet[Token]:
    return Token.objects.filter(digest=digest, user__is_active=True).select_related("user")


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
