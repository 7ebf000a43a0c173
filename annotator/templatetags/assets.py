from functools import cache

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag
def preload_modules(folder: str) -> SafeString:
    """Browsers otherwise find ES modules one level of imports at a time."""
    return (_links.__wrapped__ if settings.DEBUG else _links)(folder)


@cache
def _links(folder: str) -> SafeString:
    root = settings.STATICFILES_DIRS[0]
    urls = (
        static(path.relative_to(root).as_posix()) for path in sorted(root.glob(f"{folder}/**/*.js"))
    )
    return format_html_join("\n", '<link rel="modulepreload" href="{}">', ((url,) for url in urls))
