"""What granian calls in the process that will answer requests."""

import gc
import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Any, cast

from mlcore.background import when_parent_ends
from mlcore.errors import UserError
from webapp.cli import database_errors_explained


def start() -> Callable[..., Any]:
    """Gets the site ready, and tells `glossator serve` how that went in one line of JSON."""
    # Left alone, granian's worker would keep the port even after `serve` has stopped.
    when_parent_ends(lambda: os._exit(1))
    # What is loaded here stays for good, so collecting among it is wasted, now and later.
    gc.disable()
    try:
        with database_errors_explained():
            from webapp.wsgi import application

            site = _made_ready()
    except (UserError, OSError) as error:
        print(f"glossator: {error}", file=sys.stderr)
        print(json.dumps({"refused": True}), flush=True)
        sys.exit(1)
    gc.freeze()
    gc.enable()
    print(json.dumps(site), flush=True)
    # Nobody reads any further.
    sys.stdout = sys.stderr
    return partial(_in_one_piece, application)


def _in_one_piece(application: Callable[..., Any], *request: object) -> Iterable[bytes]:
    """granian sends a list at once, and streams anything else, which slows a save by a tenth."""
    response = application(*request)
    if getattr(response, "streaming", True):
        return cast(Iterable[bytes], response)
    with closing(response):
        return [response.content]


def _made_ready() -> dict[str, object]:
    from django.conf import settings
    from django.db import connection
    from django.template.loader import get_template
    from django.urls import reverse

    from annotator.services import operations, site

    site.migrate()
    token = site.setup_token()
    connection.close()
    # Load the views and the templates' tags now, and not during the first request.
    reverse("projects")
    get_template("page.html")
    return {
        "url": settings.PUBLIC_URL,
        "folder": str(settings.DATA_DIR),
        "setup": token and reverse("setup", args=[token]),
        "queues": operations.QUEUE_NAMES,
    }
