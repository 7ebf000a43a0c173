"""Sharing SQLite's one writer, so that long writes leave people's saves their turn."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Length

_LONGEST_TURN_SECONDS = 0.5
Part = TypeVar("Part")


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
