from urllib.parse import urlsplit

from django import template

register = template.Library()


@register.filter
def is_under(page: str, tab: str) -> bool:
    """A page's name starts with its tab's."""
    return page.partition("_")[0] == tab


@register.filter
def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
