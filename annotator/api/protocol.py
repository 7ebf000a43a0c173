"""How the API speaks: its JSON, and what becomes of each exception."""

import logging
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from django.conf import settings
from django.core.exceptions import (
    BadRequest,
    RequestDataTooBig,
    SuspiciousOperation,
    TooManyFilesSent,
)
from django.core.signals import got_request_exception
from django.forms import BaseForm
from django.http import HttpRequest, RawPostDataException
from django.http.multipartparser import MultiPartParserError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.faults import Fault
from annotator.services import outages
from annotator.services.gold_changes import GoldChangedError
from annotator.services.raw_texts import UnavailableError
from annotator.services.training import BusyError
from annotator.services.unchanged import UnchangedError
from mlcore.errors import UserError

Shape = TypeVar("Shape")
Form = TypeVar("Form", bound=BaseForm)

# No database can hold a larger number, and PostgreSQL cannot hold a NUL.
Id = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
Text = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*\Z")]
Short = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*\Z", max_length=500)]
File = Annotated[str, msgspec.Meta(extra_json_schema={"format": "binary"})]

_REFUSALS: dict[type[Exception], tuple[int, str]] = {
    GoldChangedError: (409, "gold_changed"),
    BusyError: (409, "busy"),
    UnchangedError: (409, "unchanged"),
    UnavailableError: (503, "unavailable"),
    UserError: (400, "invalid"),
    MultiPartParserError: (400, "invalid"),
    BadRequest: (400, "invalid"),
    SuspiciousOperation: (400, "invalid"),
}

logger = logging.getLogger(__name__)


class Input(msgspec.Struct, forbid_unknown_fields=True):
    def given(self) -> dict[str, Any]:
        """Its fields as plain data, less those that are unset."""
        return dict(msgspec.to_builtins(self))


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
        return b"" if data is None else msgspec.json.encode(data)


class AlwaysJson(BaseContentNegotiation):
    """A client that asks for a zip must get the zip, or else the reason."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return next(iter(renderers)), JsonRenderer.media_type


def body_of(request: HttpRequest, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(request.body or b"{}", type=shape)
    except (ValueError, RecursionError) as error:
        raise UserError(f"The request's JSON is wrong: {error}") from error
    except RawPostDataException as error:
        raise UserError("Send JSON here, and not a form.") from error
    except RequestDataTooBig as error:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20
        raise UserError(f"The request is over {limit} MB. Send it in parts.") from error


def fields_of(fields: Mapping[str, object], shape: type[Shape]) -> Shape:
    """From a query or a form, where numbers and flags come as text."""
    try:
        return msgspec.convert(dict(fields.items()), shape, strict=False)
    except ValueError as error:
        raise UserError(f"A parameter is wrong: {error}") from error


def valid(form: Form) -> Form:
    """The pages' forms hold the rules for what may be sent, and so they serve here too."""
    for name, errors in form.errors.items():
        raise UserError(f"{name}: {errors[0]}" if name in form.fields else errors[0])
    return form


def failure(status: int, code: str, message: object, **details: object) -> Response:
    return Response({"error": Fault(code, str(message)), **details}, status)


def error_response(error: Exception, context: dict[str, Any]) -> Response:
    # DRF imports this module while it loads its views.
    from rest_framework.views import exception_handler

    if isinstance(error, TooManyFilesSent):
        limit = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return failure(400, "invalid", f"An upload may hold {limit:,} files. Send them as a zip.")
    for kind, (status, code) in _REFUSALS.items():
        if isinstance(error, kind):
            return failure(status, code, error)
    if response := exception_handler(error, context):
        detail = response.data["detail"]
        message = "No such thing among your projects." if response.status_code == 404 else detail
        response.data = failure(response.status_code, detail.code, message).data
        return response
    request = context["request"]._request
    got_request_exception.send(sender=None, request=request)
    logger.error("%s %r failed.", request.method, request.path, exc_info=error)
    if isinstance(error, outages.DATABASE_FAILURES):
        return failure(503, "unavailable", f"{outages.CAUSE} Try again later.")
    return failure(500, "server_error", "Something went wrong. The server's log has the details.")
