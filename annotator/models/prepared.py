"""Queries that are compiled once, for the requests that an editor makes all day.

The ORM takes some ten times as long to compile a small query as the database takes to run it.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_LARGEST_INTEGER = 2**63 - 1


def prepared(
    build: Callable[Arguments, "models.QuerySet[Any, Row]"],
) -> Callable[Arguments, list[Row]]:
    """Make a function that gives a queryset give its rows.

    It is called with placeholders for its positional arguments, so it may only pass those to
    lookups. They are integers or strings, and None matches nothing. Keyword arguments are real, and
    each set of their values is compiled apart.
    """

    @wraps(build)
    def rows(*values: Any, **options: Any) -> list[Row]:
        if any(isinstance(value, int) and value > _LARGEST_INTEGER for value in values):
            return []
        # A compiler belongs to one connection, and so to one thread.
        statements = vars(connections[DEFAULT_DB_ALIAS]).setdefault("prepared_statements", {})
        key = (build, *options.items())
        if key not in statements:
            slots: Any = map(_Slot, range(len(values)))
            statements[key] = _Statement(build(*slots, **options))
        found: list[Row] = statements[key].run(values)
        return found

    return rows


def insert(
    model: type[models.Model], rows: Iterable[dict[str, Any]], *, ignore_conflicts: bool = False
) -> None:
    """Like `bulk_create`, with no instances. Each row has the same fields, by their `attname`.

    The rows share one default for each other field.
    """
    if not (rows := list(rows)):
        return
    connection, given = connections[DEFAULT_DB_ALIAS], tuple(rows[0])
    fields = {field.attname: field for field in _columns(model)}
    own, others = [fields.pop(name) for name in given], fields.values()
    blank = model()
    defaults = [f.get_db_prep_save(f.pre_save(blank, True), connection) for f in others]
    values = [
        [*(f.get_db_prep_save(row[f.attname], connection) for f in own), *defaults] for row in rows
    ]
    columns = [str(field.column) for field in (*own, *others)]
    insert_values(model, columns, values, ignore_conflicts=ignore_conflicts)


def insert_values(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    ignore_conflicts: bool = False,
) -> None:
    """For values that are as the database takes them, in all the columns but the id."""
    names, marks = ", ".join(map(_quoted, columns)), ", ".join(["%s"] * len(columns))
    sql = f"INSERT INTO {_quoted(model._meta.db_table)} ({names}) VALUES ({marks})"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.executemany(sql + " ON CONFLICT DO NOTHING" * ignore_conflicts, rows)


def store(row: models.Model, *changed: str) -> None:
    """Like `save` with `update_fields`, for a row that is locked. A new one is saved whole."""
    if row.pk is None:
        row.save()
        return
    connection = connections[DEFAULT_DB_ALIAS]
    fields, sql = _update(type(row), changed)
    values = [field.get_db_prep_save(field.pre_save(row, False), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, [*values, row.pk])


class _Slot(models.Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=models.Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Statement:
    """Django's own code makes the rows, from a compiler that has its answers ready."""

    def __init__(self, queryset: Any) -> None:
        compiler = queryset.query.get_compiler(queryset.db)
        self.sql, self.parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        assert not compiler.has_extra_select, "Its rows would have a column too many."
        converters = compiler.get_converters(columns)
        self.queryset, self.connection = queryset, compiler.connection
        compiler.execute_sql = lambda *arguments, **options: [self.rows]
        compiler.get_converters = lambda columns: converters
        queryset.query.get_compiler = lambda *arguments, **options: compiler

    def run(self, values: Sequence[object]) -> list[Any]:
        filled = [values[p.position] if type(p) is _Slot else p for p in self.parameters]
        with self.connection.cursor() as cursor:
            cursor.execute(self.sql, filled)
            self.rows = cursor.fetchall()
        return list(self.queryset._iterable_class(self.queryset))


_Fields = list["models.Field[Any, Any]"]


@cache
def _update(model: type[models.Model], changed: tuple[str, ...]) -> tuple[_Fields, str]:
    by_name = {field.name: field for field in _columns(model)}
    fields = [by_name[name] for name in changed]
    changes = ", ".join(f"{_quoted(field.column)} = %s" for field in fields)
    return fields, f"UPDATE {_quoted(model._meta.db_table)} SET {changes} WHERE id = %s"


def _columns(model: type[models.Model]) -> _Fields:
    return [field for field in model._meta.concrete_fields if not field.primary_key]


def _quoted(name: str | None) -> str:
    return connections[DEFAULT_DB_ALIAS].ops.quote_name(str(name))
