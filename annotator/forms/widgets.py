"""Pieces that several forms use."""

from django.utils.html import format_html
from django.utils.safestring import SafeString


def explained(title: str, explanation: str) -> SafeString:
    """The label of a choice, with a quieter line below it."""
    return format_html("<span>{}<small>{}</small></span>", title, explanation)
