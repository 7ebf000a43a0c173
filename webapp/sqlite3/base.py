"""Django's SQLite engine, with a queue for its one writer.

SQLite has none. Whoever has waited longest looks least often, and can be passed for seconds.
"""

import threading
from collections import defaultdict
from functools import cached_property

from django.db import OperationalError
from django.db.backends.sqlite3 import base
from filelock import FileLock, Timeout

_LOOK_SECONDS, _PATIENCE_SECONDS = 0.002, 30

# Threads can wait for each other without looking again and again, as processes must.
_writing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class DatabaseWrapper(base.DatabaseWrapper):
    _is_writing = False

    def _start_transaction_under_autocommit(self) -> None:
        if not _writing[self.alias].acquire(timeout=_PATIENCE_SECONDS):
            raise OperationalError("database is locked")
        self._is_writing = True
        try:
            # It is held while the transaction waits to begin, so that nobody can pass.
            with self._next_in_line.acquire(_PATIENCE_SECONDS, _LOOK_SECONDS):
                super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException as error:
            self._give_way()
            if isinstance(error, Timeout):
                raise OperationalError("database is locked") from error
            raise

    @cached_property
    def _next_in_line(self) -> FileLock:
        return FileLock(f"{self.settings_dict['NAME']}.lock")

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
