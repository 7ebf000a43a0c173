"""Getting a data folder ready, and its first account."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac
from filelock import FileLock

from annotator.models import Project
from mlcore.errors import UserError


def migrate() -> None:
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if is_behind():
            call_command("migrate", interactive=False, verbosity=0)


def is_behind() -> bool:
    """Whether the database lacks a migration. One that is ahead of this version is refused."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if not executor.loader.applied_migrations.keys() <= graph.nodes.keys():
        raise UserError("A newer Glossator has changed this database. Upgrade this one too.")
    return bool(executor.migration_plan(graph.leaf_nodes()))


def is_empty() -> bool:
    return not (User.objects.exists() or Project.with_removed.exists())


def setup_token() -> str | None:
    """What the link that creates the first admin holds. There is none once an account exists."""
    if User.objects.exists():
        return None
    return salted_hmac("glossator.setup", "first admin", algorithm="sha256").hexdigest()[:32]
