"""Whose turn it is to write to SQLite."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from django.conf import settings
from django.db import IntegrityError, connections, transaction
from filelock import FileLock, Timeout

from tests.site import wait_for
from webapp.sqlite3.base import DatabaseWrapper


@pytest.fixture
def connected(tmp_path, django_db_blocker):
    """Connections with different aliases share no more than those of two processes do."""

    @contextmanager
    def connect(alias):
        options = {"timeout": 300, "transaction_mode": "IMMEDIATE"}
        own = settings.DATABASES["default"] | {"NAME": tmp_path / "site", "OPTIONS": options}
        connections[alias] = database = DatabaseWrapper(own, alias)
        try:
            yield database
        finally:
            database.close()
            del connections[alias]

    with django_db_blocker.unblock():
        yield connect


def test_a_long_writer_cannot_pass_a_save_that_waits(connected, tmp_path):
    order, began = [], threading.Event()

    def save():
        began.wait()
        with connected("web"), transaction.atomic("web"):
            order.append("save")

    def someone_waits():
        try:
            with FileLock(tmp_path / "site.lock", blocking=False):
                return False
        except Timeout:
            return True

    with ThreadPoolExecutor(1) as pool, connected("worker"):
        saving = pool.submit(save)
        with transaction.atomic("worker"):
            order.append("first batch")
            began.set()
            wait_for(someone_waits)
        with transaction.atomic("worker"):
            order.append("second batch")
        saving.result()
    assert order == ["first batch", "save", "second batch"]


@pytest.mark.parametrize("ending", ["commit", "error", "closing", "refused commit"])
def test_the_next_thread_gets_its_turn_however_a_transaction_ends(connected, ending):
    def write():
        with connected("web"), transaction.atomic("web"):
            return "written"

    with connected("web") as database:
        database.cursor().execute(
            "CREATE TABLE tree (id PRIMARY KEY, up REFERENCES tree DEFERRABLE INITIALLY DEFERRED)"
        )
        with suppress(KeyError, IntegrityError), transaction.atomic("web"):
            if ending == "error":
                raise KeyError
            if ending == "closing":
                database.close()
            if ending == "refused commit":
                database.cursor().execute("INSERT INTO tree VALUES (1, 2)")
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(write).result(10) == "written"
