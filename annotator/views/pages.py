"""What every page of a project starts and ends with."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.services.access import Member
from mlcore.errors import UserError


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User


def project_page(request: Request, member: Member, template: str, **context: Any) -> HttpResponse:
    project = member.project
    common = {"member": member, "project": project, "project_url": project.get_absolute_url()}
    return render(request, template, common | context)


def require_site_admin(request: Request) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied("Only a site admin can open this page.")


@contextmanager
def reporting(request: HttpRequest) -> Iterator[None]:
    """A refusal inside becomes a message on the next page."""
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))


def number_in(query: Mapping[str, object], name: str) -> int:
    """0 for one that is missing or is no id."""
    value = str(query.get(name, ""))
    return int(value) if re.fullmatch(r"[0-9]{1,18}", value) else 0


def posted(request: HttpRequest) -> Any:
    """The data to bind a form to: none on a GET, so that it shows no errors."""
    return request.POST if request.method == "POST" else None
