"""Training in a child process. CRFsuite and fastText work in C, where only a kill stops them."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import cast

from mlcore.cache import Cache
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.manifest import Manifest, read_manifest
from mlcore.options import Options
from mlcore.schema import Schema

_TICK_SECONDS = 0.5


def train_in_child(
    gold: Sequence[Document],
    schema: Schema,
    folder: Path,
    options: Options,
    cache: Cache,
    raw_texts: Sequence[str],
    progress: Callable[[float, str], None],
) -> Manifest:
    """`progress` is called twice a second at least, and stops the training by raising."""
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    job = (writer, gold, schema, folder, options, cache, raw_texts)
    child = context.Process(target=_train, args=job)
    child.start()
    writer.close()
    fraction, stage = 0.0, "Starting"
    try:
        while child.is_alive() or reader.poll():
            if reader.poll(_TICK_SECONDS):
                fraction, stage = reader.recv()
            if fraction < 0:
                raise UserError(stage)
            progress(fraction, stage)
    except EOFError:
        child.join()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(cast(int, child.pid), signal.SIGKILL)
        child.kill()
        child.join()
        reader.close()
    if child.exitcode == -signal.SIGKILL:
        raise UserError("Training was killed, perhaps for lack of memory.")
    if child.exitcode:
        raise UserError(
            f"Training crashed with exit code {child.exitcode}. The log has the details."
        )
    return read_manifest(folder)


def _train(
    pipe: Connection,
    gold: Sequence[Document],
    schema: Schema,
    folder: Path,
    options: Options,
    cache: Cache,
    raw_texts: Sequence[str],
) -> None:
    # A group of its own lets one signal reach whatever it starts.
    os.setsid()
    os.nice(10)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from mlcore.training import train

    try:
        train(
            gold,
            schema,
            folder,
            options,
            cache=cache,
            raw_texts=raw_texts,
            progress=lambda *news: pipe.send(news),
        )
    except (UserError, OSError) as error:
        pipe.send((-1, str(error)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.killpg(os.getpid(), signal.SIGKILL)
