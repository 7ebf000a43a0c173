"""Applying the limits on attempts to a request."""

from collections.abc import Callable
from functools import wraps
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.response import TemplateResponse

from annotator.services import attempts

View = Callable[..., HttpResponseBase]


def password_attempt(
    request: HttpRequest, name: str, field: str, check: Callable[[], HttpResponse]
) -> HttpResponse:
    """`check` is a form view, whose form has an error under `field` for a wrong password."""
    address = _address(request)
    try:
        attempts.allow_password(name, address)
    except attempts.TooManyError as error:
        return _refusal(request, error)
    response = check()
    context = response.context_data if isinstance(response, TemplateResponse) else None
    if context and field in context["form"].errors:
        attempts.note_wrong_password(name, address)
    return response


def link_page(view: View) -> View:
    @wraps(view)
    def limited(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            attempts.note_link_page(_address(request))
        except attempts.TooManyError as error:
            return _refusal(request, error)
        return view(request, **arguments)

    return limited


def _address(request: HttpRequest) -> str:
    given: str = request.META.get("REMOTE_ADDR", "")
    if settings.BEHIND_PROXY:
        # The proxy adds the last entry. The client may have made up those before it.
        given = request.headers.get("X-Forwarded-For", given).rpartition(",")[2].strip()
    try:
        address = ip_address(given)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)


def _refusal(request: HttpRequest, error: attempts.TooManyError) -> HttpResponse:
    response = render(request, "429.html", {"reason": error}, status=429)
    response["Retry-After"] = str(error.seconds)
    return response
