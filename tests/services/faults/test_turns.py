"""Whose turn it is to write to SQLite."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from django.conf import settings
from django.db.backends.sqlite3.base import DatabaseWrapper
from filelock import FileLock, Timeout

from tests.site import wait_for


def test_a_long_writer_cannot_pass_a_save_that_waits(tmp_path, django_db_blocker):
    name, order, began = tmp_path / "site.sqlite3", [], threading.Event()

    @contextmanager
    def connected():
        own = settings.DATABASES["default"] | {"NAME": name, "OPTIONS": {"timeout": 300}}
        with closing(DatabaseWrapper(own, "turns")) as database:
            yield database.cursor()

    def write(cursor, who, meanwhile=lambda: None):
        cursor.execute("BEGIN IMMEDIATE")
        order.append(who)
        began.set()
        meanwhile()
        cursor.execute("COMMIT")

    def save():
        began.wait()
        with connected() as cursor:
            write(cursor, "save")

    def someone_waits():
        try:
            with FileLock(f"{name}.lock", blocking=False):
                return False
        except Timeout:
            return True

    with django_db_blocker.unblock(), ThreadPoolExecutor(1) as pool, connected() as cursor:
        saving = pool.submit(save)
        write(cursor, "first batch", lambda: wait_for(someone_waits))
        write(cursor, "second batch")
        saving.result()
    assert order == ["first batch", "save", "second batch"]
