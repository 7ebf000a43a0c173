"""What the product has, and the benchmark has no row for. It needs Django to be set up."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from django.core.management import get_commands
from django.urls import URLPattern, URLResolver, get_resolver, resolve

from annotator.models import Job
from benchmarks.scale.commands import COMMANDS
from benchmarks.scale.endpoints import ENDPOINTS
from benchmarks.scale.jobs import JOBS
from benchmarks.scale.pages import PAGES
from webapp.cli import USAGE


def untimed() -> list[str]:
    timed = {
        *(name for call in (*PAGES, *ENDPOINTS) for name in _names_for(call.line)),
        *(f"the {work.kind} job" for work in JOBS),
        *(f"glossator {line.split()[0]}" for line in COMMANDS),
    }
    own_commands = [name for name, app in get_commands().items() if app == "annotator"]
    present = {
        *_addresses(get_resolver().url_patterns),
        *(f"the {kind} job" for kind in Job.Kind),
        *(f"glossator {name}" for name in own_commands + re.findall(r"(?m)^  (\w+)  ", USAGE)),
    }
    return sorted(present - timed)


def _addresses(patterns: Iterable[URLPattern | URLResolver], prefix: str = "") -> Iterator[str]:
    """The API's come with each of their methods. A page does not declare which it takes."""
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from _addresses(pattern.url_patterns, route)
        elif endpoints := getattr(getattr(pattern.callback, "cls", None), "endpoints", None):
            yield from (f"{method.upper()} /{route}" for method in endpoints)
        else:
            yield f"/{route}"


def _names_for(line: str) -> tuple[str, str]:
    method, address = re.sub(r"\{.*?}", "1", re.sub(r"\{(join|reset)}", "1/1/", line)).split()
    route = resolve(urlsplit(address).path).route
    return f"/{route}", f"{method} /{route}"
