"""What a request gets when it fails for a cause that will pass.

A view could not say it: the database is first read while the login is checked.
"""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from annotator.services import outages


def server_error(request: HttpRequest) -> HttpResponse:
    if not (cause := outages.cause_of(sys.exception())):
        return defaults.server_error(request)
    message = f"{cause} Try again later."
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"error": {"code": "unavailable", "message": message}}, status=503)
    return HttpResponse(render_to_string("503.html", {"cause": message}), status=503)
