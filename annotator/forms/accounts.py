"""Django's forms, without their lines of rules. A fault still names the rule it breaks."""

from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm

_RULES = "At least 8 characters, and not a common one."


class _BriefHelp(forms.BaseForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.help_text = _RULES if name.endswith("password1") else ""


class AccountForm(_BriefHelp, UserCreationForm):  # type: ignore[type-arg]
    pass


class ChangePasswordForm(_BriefHelp, PasswordChangeForm):
    pass


class ResetPasswordForm(_BriefHelp, SetPasswordForm):  # type: ignore[type-arg]
    pass
