from django import template

register = template.Library()


@register.filter
def is_under(page: str, tab: str) -> bool:
    """A page's name starts with its tab's."""
    return page.partition("_")[0] == tab
