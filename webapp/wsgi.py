"""The web entry point."""

import os

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.urls import reverse
from filelock import FileLock

from mlcore.background import when_parent_ends

# Left alone, granian's worker would keep the port even after `serve` has stopped.
when_parent_ends(lambda: os._exit(1))

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
django.setup()

with FileLock(settings.DATA_DIR / "static.lock"):
    collected = settings.STATIC_ROOT / ".collected"
    if not collected.exists():
        call_command("collectstatic", interactive=False, clear=True, verbosity=0)
        collected.touch()

application = WSGIHandler()
# Load the views now, and not during the first request.
reverse("projects")
