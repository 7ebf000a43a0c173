"""Cutting a stream into batches by the size of what is in them."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(things: Iterable[T], size_of: Callable[[T], int], least: int) -> Iterator[list[T]]:
    """In order. Each but the last ends with the thing that brings it to the `least` size."""
    batch, size = [], 0
    for thing in things:
        batch.append(thing)
        if (size := size + size_of(thing)) >= least:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
