"""The first admin, joining by invitation, logging in, and passwords."""

from functools import partial
from typing import Any

from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare

from annotator.forms.accounts import AccountForm, ChangePasswordForm, ResetPasswordForm
from annotator.services import accounts, site
from annotator.views.limiting import link_page, password_attempt
from annotator.views.pages import posted, reporting


@login_not_required
@link_page
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = site.setup_token()
    if expected is None:
        return redirect("login")
    if not constant_time_compare(token, expected):
        raise Http404
    form = AccountForm(posted(request), instance=User(is_superuser=True, is_staff=True))
    if form.is_valid():
        login(request, form.save())
        return redirect("projects")
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
@link_page
def join(request: HttpRequest, invitation_id: int, token: str) -> HttpResponse:
    invitation = accounts.invitation_at(invitation_id, token)
    if invitation is None:
        return render(request, "accounts/join.html", status=410)
    user = request.user if isinstance(request.user, User) else None
    form = AccountForm(posted(request))
    if request.method == "POST" and (user or form.is_valid()):
        with reporting(request):
            with transaction.atomic():
                joining = user or form.save()
                accounts.join(invitation, joining)
            if not user:
                login(request, joining)
            return redirect(invitation.project)
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


class ResetPassword(SuccessMessageMixin, views.PasswordResetConfirmView):  # type: ignore[type-arg]
    template_name = "accounts/reset.html"
    form_class = ResetPasswordForm
    post_reset_login = True
    success_url = reverse_lazy("projects")
    success_message = "Your password is changed."


reset_password = link_page(ResetPassword.as_view())


class Login(views.LoginView):
    template_name = "accounts/login.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # As the form will read it, so that other spellings of a name count as that name.
        name = self.get_form().fields["username"].to_python(request.POST.get("username"))
        return password_attempt(
            request, str(name), NON_FIELD_ERRORS, partial(super().post, request)
        )

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"needs_setup": site.setup_token() is not None}


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    form_class = ChangePasswordForm
    success_url = reverse_lazy("projects")
    success_message = "Your password is changed."

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        name = request.user.get_username()
        return password_attempt(request, name, "old_password", partial(super().post, request))
