from typing import Any

from django.core.management import BaseCommand

from annotator.services import site


class SiteCommand(BaseCommand):
    """A command that works on an empty data folder, by migrating it first."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback",
        "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> Any:
        site.migrate()
        return super().execute(*args, **options)
