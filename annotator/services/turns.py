"""Sharing SQLite's one writer, so that long writes leave people's saves their turn.

SQLite has no queue. Whoever has waited longest looks least often, and can be passed for seconds.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet
from django.db.models.functions import Length
from filelock import FileLock, Timeout

_LONGEST_TURN_SECONDS = 0.5
_LOOK_SECONDS, _PATIENCE_SECONDS = 0.002, 30
Part = TypeVar("Part")


def queue_transactions(connection: BaseDatabaseWrapper, **details: Any) -> None:
    """For each new connection."""
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def taking_turns(parts: Iterable[Part]) -> Iterator[Part]:
    """A write outside a transaction is not queued. It looks every 100 ms, and needs a gap."""
    since = time.monotonic()
    for part in parts:
        if connection.vendor == "sqlite" and time.monotonic() - since > _LONGEST_TURN_SECONDS:
            time.sleep(0.11)
            since = time.monotonic()
        yield part


def in_parts(whole: Sequence[Part], size: int) -> Iterator[Sequence[Part]]:
    return taking_turns(whole[start : start + size] for start in range(0, len(whole), size))


def first_ids(rows: QuerySet[Any], field: str, most_rows: int, most_characters: int) -> list[int]:
    """One part's rows: fewer where their `field` is long, and never none while there are any."""
    ids, room = [], most_characters
    for pk, size in rows.values_list("pk", Length(field))[:most_rows]:
        ids.append(pk)
        if (room := room - size) <= 0:
            break
    return ids


def _in_turn(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any) -> Any:
    """A transaction holds a lock file while it waits to begin, so nobody can pass it."""
    database = context["connection"]
    if not sql.startswith("BEGIN") or database.is_in_memory_db():
        return execute(sql, values, many, context)
    next_in_line = FileLock(f"{database.settings_dict['NAME']}.lock")
    try:
        with next_in_line.acquire(_PATIENCE_SECONDS, _LOOK_SECONDS):
            return execute(sql, values, many, context)
    except Timeout as error:
        raise OperationalError("database is locked") from error
