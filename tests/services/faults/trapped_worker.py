"""The real worker, which a test can stop at a known place by leaving a file in `$TRAPS`.

The file holds a part of an SQL statement, and its name says what follows such a statement:

- `crash`: SIGKILL, before its transaction commits.
- `crash-later`: the same, once one such transaction has committed.
- `hold`: after its commit, the job waits until the file, renamed `held`, is gone.
"""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from django.db.backends.signals import connection_created

from workers.app import app  # noqa: F401

TRAPS = Path(os.environ["TRAPS"])


def is_set(name, sql):
    with suppress(FileNotFoundError):
        return (TRAPS / name).read_text() in sql


def arm():
    with suppress(FileNotFoundError):
        (TRAPS / "crash-later").rename(TRAPS / "crash")


def hold():
    with suppress(FileNotFoundError):
        (TRAPS / "hold").rename(TRAPS / "held")
    while (TRAPS / "held").exists():
        time.sleep(0.02)


def watch(execute, sql, parameters, many, context):
    result = execute(sql, parameters, many, context)
    if is_set("crash", sql):
        os.kill(os.getpid(), signal.SIGKILL)
    for name, action in (("crash-later", arm), ("hold", hold)):
        if is_set(name, sql):
            context["connection"].on_commit(action)
    return result


def on_connection(connection, **details):
    if watch not in connection.execute_wrappers:
        connection.execute_wrappers.append(watch)


connection_created.connect(on_connection)
