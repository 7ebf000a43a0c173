"""The first admin, logging in, and changing a password."""

from typing import Any

from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare

from annotator.services import site
from annotator.views.pages import posted


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = site.setup_token()
    if expected is None:
        return redirect("login")
    if not constant_time_compare(token, expected):
        raise Http404
    form: UserCreationForm[User] = UserCreationForm(
        posted(request), instance=User(is_superuser=True, is_staff=True)
    )
    if form.is_valid():
        login(request, form.save())
        return redirect("projects")
    return render(request, "accounts/setup.html", {"form": form})


class Login(views.LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"needs_setup": site.setup_token() is not None}


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    success_url = reverse_lazy("projects")
    success_message = "Your password is changed."
