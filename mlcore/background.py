"""Heavy work in a child process. CRFsuite and fastText work in C, where only a kill stops them."""

import multiprocessing
import os
import pkgutil
import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, cast

from mlcore.errors import UserError

_TICK_SECONDS, _SECONDS_TO_END = 0.5, 10


def run_in_child(
    title: str,
    function: str,
    arguments: Mapping[str, Any],
    progress: Callable[[float, str], None],
    **callbacks: Callable[..., None],
) -> Any:
    """The result of `function`, given as "module:name" so that only the child imports it.

    It gets the arguments, and `progress` and the callbacks by their names, which run here.
    `progress` is called twice a second at least, and stops the work by raising.
    """
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    job = (writer, function, arguments, ["progress", *callbacks])
    child = context.Process(target=_run, args=job)
    child.start()
    writer.close()
    latest: dict[str, Any] = {"progress": (0.0, "Starting")}
    try:
        while "result" not in latest and (child.is_alive() or reader.poll()):
            if reader.poll(_TICK_SECONDS):
                name, news = reader.recv()
                latest[name] = news
                if name == "error":
                    raise UserError(*news)
                if name in callbacks:
                    callbacks[name](*news)
            progress(*latest["progress"])
        child.join(_SECONDS_TO_END)
    except EOFError:
        child.join()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cast(int, child.pid), signal.SIGKILL)
        child.kill()
        child.join()
        reader.close()
    if "result" in latest:
        return latest["result"][0]
    if child.exitcode == -signal.SIGKILL:
        raise UserError(f"{title} was killed, perhaps for lack of memory.")
    raise UserError(f"{title} crashed with exit code {child.exitcode}. The log has the details.")


def when_parent_ends(action: Callable[[], None]) -> None:
    """For a child that multiprocessing started, since a killed parent cannot stop it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=watch, daemon=True).start()


def _run(
    pipe: Connection, function: str, arguments: Mapping[str, Any], callbacks: list[str]
) -> None:
    # A group of its own lets one signal reach whatever it starts.
    os.setsid()
    os.nice(10)
    when_parent_ends(partial(os.killpg, os.getpid(), signal.SIGKILL))
    sending = threading.Lock()

    def send(name: str, *news: object) -> None:
        with sending:
            pipe.send((name, news))

    run = pkgutil.resolve_name(function)
    try:
        send("result", run(**arguments, **{name: partial(send, name) for name in callbacks}))
    except (UserError, OSError) as error:
        send("error", str(error))
