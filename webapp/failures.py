"""What a request gets when it fails for a cause that will pass.

A view could not say it: the database is first read while the login is checked.
"""

import errno
import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from annotator.services import outages

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, outages.DATABASE_FAILURES):
        message = f"{outages.CAUSE} Try again later."
    elif isinstance(error, OSError) and error.errno in _NO_ROOM:
        message = "The server's disk is full. Try again later."
    else:
        return defaults.server_error(request)
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"error": {"code": "unavailable", "message": message}}, status=503)
    return HttpResponse(render_to_string("503.html", {"cause": message}), status=503)
