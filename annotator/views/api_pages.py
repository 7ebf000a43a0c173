"""The API's browsable docs, and its answer at an address that it does not have."""

from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django.views.static import serve

from annotator.api.faults import plain_failure

_SWAGGER_FILES = ("swagger-ui-bundle.js", "swagger-ui.css")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@require_safe
@cache_control(private=True, no_cache=True)
def swagger_file(request: HttpRequest, name: str) -> HttpResponseBase:
    """As static files, all 9 MB of the package would be copied and zipped at a first start."""
    if name not in _SWAGGER_FILES:
        return unknown(request)
    folder = files("drf_spectacular_sidecar") / "static/drf_spectacular_sidecar/swagger-ui-dist"
    return serve(request, name, str(folder))


@csrf_exempt
@login_not_required
def unknown(request: HttpRequest) -> HttpResponse:
    hint = "See /api/docs/." if request.path.endswith("/") else "Each of them ends in a slash."
    return plain_failure(404, "not_found", f"The API has no such address. {hint}")
