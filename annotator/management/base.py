from typing import Any

from django.core.management import BaseCommand

from annotator.services import site


class PlainCommand(BaseCommand):
    """A command without Django's checks, and with only its own options in its help."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback",
        "--no-color", "--force-color",
    }  # fmt: skip


class SiteCommand(PlainCommand):
    """A command that works on an empty data folder, by migrating it first."""

    def execute(self, *args: Any, **options: Any) -> Any:
        site.migrate()
        return super().execute(*args, **options)
