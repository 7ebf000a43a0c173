"""The WSGI application."""

import os

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from filelock import FileLock

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
# A version's page multiplies small matrices. Beside a training, threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
django.setup()

with FileLock(settings.DATA_DIR / "static.lock"):
    collected = settings.STATIC_ROOT / ".collected"
    if not collected.exists():
        call_command("collectstatic", interactive=False, clear=True, verbosity=0)
        collected.touch()

application = WSGIHandler()
