from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from annotator.services import site


class Command(createsuperuser.Command):
    """Django's own, which would fail on an empty data folder and advise running manage.py."""

    def execute(self, *args: Any, **options: Any) -> Any:
        site.migrate()
        return super().execute(*args, **options)
