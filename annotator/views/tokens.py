"""A person's tokens for the API."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from annotator.services import tokens
from annotator.views.pages import Request, reporting


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def listing(request: Request) -> HttpResponse:
    """A new token is shown in the answer to the POST, since a redirect would have to store it."""
    secret = ""
    if request.method == "POST":
        with reporting(request):
            secret = tokens.create(request.user, request.POST.get("name", ""))
    context = {"tokens": tokens.owned_by(request.user), "secret": secret}
    return render(request, "api/tokens.html", context | {"longest": tokens.MAX_NAME_LENGTH})


@require_POST
def revoke(request: Request, token_id: int) -> HttpResponse:
    messages.success(request, f"{tokens.revoke(request.user, token_id)} is revoked.")
    return redirect("tokens")
