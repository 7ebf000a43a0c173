"""A stored model as a folder on this host, whether the storage is a folder or an S3 store."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from posixpath import basename
from urllib.parse import quote

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from filelock import FileLock

from mlcore.saved.manifest import DamagedModelError, read_files, read_manifest


def local_folder(stored: str) -> Path:
    """A stored folder never changes, so a whole copy serves until housekeeping finds it unused."""
    if isinstance(default_storage, FileSystemStorage):
        return Path(default_storage.path(stored))
    home = _home_of(stored)
    folder, fetched = home / "model", home / "fetched"
    folder.mkdir(parents=True, exist_ok=True)
    home.touch()
    with FileLock(home / "lock"):
        if not fetched.exists():
            for name in files_of(stored):
                _fetch(name, folder / basename(name))
            if is_whole(folder):
                fetched.touch()
    return folder


def is_whole(folder: Path) -> bool:
    try:
        read_files(folder, read_manifest(folder))
    except DamagedModelError:
        return False
    return True


def files_of(stored: str) -> list[str]:
    try:
        return [f"{stored}/{name}" for name in default_storage.listdir(stored)[1]]
    except FileNotFoundError:
        return []


def delete(stored: str, files: Iterable[str]) -> None:
    for name in (*files, stored):
        default_storage.delete(name)


def drop_copies(kept: Iterable[str]) -> None:
    """This host's copies of all but these stored folders."""
    wanted = set(map(_home_of, kept))
    for home in set(settings.SCRATCH_DIR.glob(f"{_home_of('models/').name}*")) - wanted:
        shutil.rmtree(home, ignore_errors=True)


def _home_of(stored: str) -> Path:
    return Path(settings.SCRATCH_DIR, quote(stored, safe=""))


def _fetch(stored: str, path: Path) -> None:
    with default_storage.open(stored) as source, path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy.fileno())
