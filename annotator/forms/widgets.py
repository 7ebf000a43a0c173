"""Pieces that several forms use."""

from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString

from mlcore.errors import UserError


class Checked(forms.Form):
    """A form that is not shown again: its first fault becomes a message."""

    def checked(self) -> dict[str, Any]:
        for name, errors in self.errors.items():
            raise UserError(f"{self[name].label}: {errors[0]}")
        return self.cleaned_data


def explained(title: str, explanation: str) -> SafeString:
    """The label of a choice, with a quieter line below it."""
    return format_html("<span>{}<small>{}</small></span>", title, explanation)
