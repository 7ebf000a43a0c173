"""Getting a data folder ready, and its first account."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac
from filelock import FileLock


def migrate() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


def setup_token() -> str | None:
    """What the link that creates the first admin holds. There is none once an account exists."""
    if User.objects.exists():
        return None
    return salted_hmac("glossator.setup", "first admin", algorithm="sha256").hexdigest()[:32]
