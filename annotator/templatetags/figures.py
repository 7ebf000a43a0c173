from django import template

register = template.Library()


@register.filter
def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"
