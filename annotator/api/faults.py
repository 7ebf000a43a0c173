"""The one shape of the API's errors. It needs no REST framework, which is slow to import."""

import msgspec
from django.http import HttpResponse


class Fault(msgspec.Struct):
    """`message` is fit to show."""

    code: str
    message: str


class Error(msgspec.Struct):
    error: Fault


def plain_failure(status: int, code: str, message: str) -> HttpResponse:
    """For what is refused before it reaches an endpoint."""
    body = msgspec.json.encode(Error(Fault(code, message)))
    return HttpResponse(body, "application/json", status)
