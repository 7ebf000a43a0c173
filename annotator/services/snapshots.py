"""The database as lines of JSON, which either database can write and read.

The tables are described by the migrations that made them. So no manager hides a row, and rows from
an earlier version can be loaded as they were, and then migrated.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice
from typing import IO, Any

from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model

from mlcore.errors import UserError

Migration = tuple[str, str]
Table = type[Model]

# These are made again, by migrating, by indexing and by the workers. Nothing grants a permission.
_LEFT_OUT = (
    *("django_content_type", "auth_permission"),
    *("auth_group_permissions", "auth_user_user_permissions"),
    *("annotator_mention", "annotator_typecount", "annotator_worker"),
)
_AT_ONCE = 200


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads inside see the database as it was at the first of them, and hold up no writer."""
    # On SQLite, `atomic` would take the one write lock.
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def tables_after(migrations: Sequence[Migration]) -> list[Table]:
    loader = MigrationLoader(connection)
    if not set(migrations) <= loader.graph.nodes.keys():
        raise UserError("This data is from a newer Glossator. Upgrade first.")
    models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return [model for model in models if name_of(model) not in _LEFT_OUT]


def migrate_to(migrations: Sequence[Migration]) -> None:
    """Forwards or backwards, to the last of these in each app."""
    MigrationExecutor(connection).migrate(list(dict(sorted(migrations)).items()))


def name_of(table: Table) -> str:
    return table._meta.db_table


def write(table: Table, out: IO[bytes]) -> int:
    """A line of column names, then a line for each row. Gives the number of rows."""
    names = [field.attname for field in _fields(table)]
    out.write(_line(names))
    count = 0
    for row in table._base_manager.order_by("pk").values_list(*names).iterator(_AT_ONCE):
        out.write(_line(row))
        count += 1
    return count


def load(table: Table, lines: Iterable[bytes]) -> int:
    """By plain SQL, since saving a model would set its times anew. It needs a transaction."""
    rows = map(json.loads, lines)
    by_name = {field.attname: field for field in _fields(table)}
    fields = [by_name[name] for name in next(rows)]
    quoted = connection.ops.quote_name
    columns = ", ".join(quoted(str(field.column)) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quoted(name_of(table))} ({columns}) VALUES ({marks})"
    count = 0
    with connection.cursor() as cursor:
        while part := list(islice(rows, _AT_ONCE)):
            values = [[_stored(*pair) for pair in zip(fields, row, strict=True)] for row in part]
            cursor.executemany(statement, values)
            count += len(part)
        for reset in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(reset)
    return count


def _fields(table: Table) -> Sequence["Field[Any, Any]"]:
    return table._meta.concrete_fields


def _line(values: Sequence[object]) -> bytes:
    return json.dumps(values, default=_written_time).encode() + b"\n"


def _written_time(value: date) -> str:
    return value.isoformat()


def _stored(field: "Field[Any, Any]", value: object) -> Any:
    if field.name == "indexed":
        return False  # The search index is left out.
    return field.get_db_prep_save(field.to_python(value), connection)
