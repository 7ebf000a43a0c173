"""What every page of a project starts and ends with."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.services.access import Member


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User


def project_page(request: Request, member: Member, template: str, **context: Any) -> HttpResponse:
    return render(request, template, {"member": member, "project": member.project, **context})


def posted(request: HttpRequest) -> Any:
    """The data to bind a form to: none on a GET, so that it shows no errors."""
    return request.POST if request.method == "POST" else None
