"""Parses and vectors on disk, so that a text is read once however often models change."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

import diskcache

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cache:
    """Processes may share a folder. With none, nothing is kept. The oldest entries go first."""

    folder: Path | None = None
    megabytes: int = 2000

    def get(self, maker: str, text: str) -> bytes | None:
        """What `maker` made of the text. Its name must cover all else that the result rests on."""
        with _as_a_miss():
            if self.folder:
                return cast(bytes | None, self._store.get(_key(maker, text)))
        return None

    def put(self, maker: str, text: str, value: bytes) -> None:
        with _as_a_miss():
            if self.folder:
                self._store.set(_key(maker, text), value)

    @cached_property
    def _store(self) -> diskcache.Cache:
        return diskcache.Cache(
            str(self.folder),
            timeout=5,
            size_limit=self.megabytes * 10**6,
            # A file and its folders take longer to make than a row does.
            disk_min_file_size=10**6,
        )


NO_CACHE = Cache()


def _key(maker: str, text: str) -> str:
    return hashlib.sha256(f"{maker}\n{text}".encode(errors="surrogatepass")).hexdigest()


@contextmanager
def _as_a_miss() -> Iterator[None]:
    """A full disk or a damaged cache costs time, and must cost no more."""
    try:
        yield
    except (OSError, sqlite3.Error, diskcache.Timeout) as error:
        logger.warning("The cache could not be used: %s", error)
