"""How the API speaks: its login, its JSON, and the one shape of its errors."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework.authentication import SessionAuthentication
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.services.gold_changes import GoldChangedError
from mlcore.errors import UserError

Body = TypeVar("Body")


class CookieAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Any] | None:
        # A page left open must not save one person's edits under the next person's login.
        found = super().authenticate(request)
        expected = request.headers.get("X-Glossator-User")
        return found if found and expected in (None, str(found[0].pk)) else None

    def authenticate_header(self, request: Request) -> str:
        # With a challenge DRF answers 401, so the editor can tell an expired login from a refusal.
        return "Cookie"


class JsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return msgspec.json.encode(data)


def body_of(request: Request, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (ValueError, RecursionError) as error:
        raise UserError(f"The request's JSON is wrong: {error}") from error
    except RequestDataTooBig as error:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20
        raise UserError(f"The request is over {limit} MB. Send it in parts.") from error


def failure(status: int, code: str, message: object, **details: object) -> Response:
    return Response({"error": {"code": code, "message": str(message)}, **details}, status)


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    # DRF imports this module while it loads its views.
    from rest_framework.views import exception_handler

    if isinstance(error, GoldChangedError):
        return failure(409, "gold_changed", error)
    if isinstance(error, UserError):
        return failure(400, "invalid", error)
    if response := exception_handler(error, context):
        detail = response.data["detail"]
        message = "No such thing among your projects." if response.status_code == 404 else detail
        response.data = failure(response.status_code, detail.code, message).data
    return response
