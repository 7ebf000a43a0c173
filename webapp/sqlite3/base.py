"""Django's SQLite engine, with a queue for its one writer.

SQLite has none. Whoever has waited longest looks least often, and can be passed for seconds.
"""

import fcntl
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_LOOK_SECONDS, _PATIENCE_SECONDS = 0.002, 30
_MOST_KEPT, _LONGEST_KEPT = 200, 5000

# Threads can wait for each other without looking again and again, as processes must.
_writing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: list[str] | None = None) -> str:
        """Django rewrites the placeholders at each run, and a request's queries come again."""
        if param_names or len(query) > _LONGEST_KEPT:
            return super().convert_query(query, param_names=param_names)
        return _converted(query)


@lru_cache(maxsize=_MOST_KEPT)
def _converted(query: str) -> str:
    # The method makes no use of its cursor.
    return base.SQLiteCursorWrapper.convert_query(None, query)  # type: ignore[arg-type]


class DatabaseWrapper(base.DatabaseWrapper):
    _is_writing = False

    def create_cursor(self, name: str | None = None) -> _Cursor:
        cursor: _Cursor = self.connection.cursor(factory=_Cursor)
        return cursor

    def _start_transaction_under_autocommit(self) -> None:
        if not _writing[self.alias].acquire(timeout=_PATIENCE_SECONDS):
            raise OperationalError("database is locked")
        self._is_writing = True
        try:
            # It is held while the transaction waits to begin, so that nobody can pass.
            with _next_in_line(f"{self.settings_dict['NAME']}.lock"):
                super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._give_way()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._give_way()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._give_way()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._give_way()

    def _give_way(self) -> None:
        if self._is_writing:
            self._is_writing = False
            _writing[self.alias].release()


@contextmanager
def _next_in_line(path: str) -> Iterator[None]:
    """Not filelock, whose bookkeeping was a tenth of a save."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with open(path, "ab", buffering=0) as file:  # noqa: PTH123
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError as error:
                if time.monotonic() > deadline:
                    raise OperationalError("database is locked") from error
                time.sleep(_LOOK_SECONDS)
        yield
