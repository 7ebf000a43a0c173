"""Long writes, in parts that leave people's saves their turn."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from django.db import connection

_LONGEST_TURN_SECONDS = 0.5
Part = TypeVar("Part")


def taking_turns(parts: Iterable[Part]) -> Iterator[Part]:
    """SQLite has no queue for its one writer: those who wait look every 100 ms, and need a gap."""
    since = time.monotonic()
    for part in parts:
        if connection.vendor == "sqlite" and time.monotonic() - since > _LONGEST_TURN_SECONDS:
            time.sleep(0.11)
            since = time.monotonic()
        yield part


def in_parts(whole: Sequence[Part], size: int) -> Iterator[Sequence[Part]]:
    return taking_turns(whole[start : start + size] for start in range(0, len(whole), size))
