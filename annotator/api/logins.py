"""Who is calling: the owner of a personal token, or of a login cookie."""

from typing import Any, cast

from django.contrib.auth.models import User
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request

from annotator.services import tokens


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if user := tokens.owner_of(secret.strip()):
            return user, None
        raise NotAuthenticated("That token is unknown, or has ended. Make one at /tokens/.")

    def authenticate_header(self, request: Request) -> str:
        # With a challenge DRF answers 401, so the editor can tell an expired login from a refusal.
        return "Bearer"


class CookieAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        # A page left open must not save one person's edits under the next person's login.
        found = super().authenticate(request)
        expected = request.headers.get("X-Glossator-User")
        return found if found and expected in (None, str(found[0].pk)) else None

    def enforce_csrf(self, request: Request) -> None:
        # On DRF's own request, the check would parse the body, which is the endpoint's to read.
        super().enforce_csrf(cast(Request, request._request))
