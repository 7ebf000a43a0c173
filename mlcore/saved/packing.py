"""A model as one zip: writing it, and unpacking one from elsewhere within limits."""

import re
import zipfile
from contextlib import ExitStack
from pathlib import Path
from posixpath import basename, dirname
from typing import IO

from mlcore.errors import UserError
from mlcore.formats.sources import SourceFile, files_in_zip
from mlcore.saved.manifest import (
    MANIFEST_NAME,
    UNREADABLE,
    Manifest,
    checksum,
    decode_manifest,
    encode_manifest,
    read_files,
    read_manifest,
)
from mlcore.training.holdout import PREDICTIONS_NAME

MOST_BYTES = 2**30
_MOST_MANIFEST_BYTES = 2**20
_FILE_NAME = re.compile(r"[a-z0-9_-]{1,60}\.(json|safetensors|crfsuite)")


def write_zip(folder: Path, out: IO[bytes]) -> None:
    """Only what the model needs, so nothing of its held-out documents."""
    manifest = read_manifest(folder)
    files = {MANIFEST_NAME: encode_manifest(manifest), **read_files(folder, manifest)}
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            # Weights hardly shrink.
            method = zipfile.ZIP_STORED if name.endswith(".safetensors") else zipfile.ZIP_DEFLATED
            archive.writestr(name, content, method, compresslevel=1)


def read_zip(path: Path, label: str) -> tuple[Manifest, dict[str, bytes]]:
    """The files that the manifest lists, checked. They may lie in a folder within the zip."""
    with ExitStack() as stack:
        entries = files_in_zip(path, label, stack)
        found = [entry for entry in entries if basename(entry.name) == MANIFEST_NAME]
        if len(found) != 1:
            raise UserError(
                f"{label} is not one Glossator model, which has one {MANIFEST_NAME}. "
                "Download a version from its page, and load that zip."
            )
        if sum(entry.size for entry in entries) > MOST_BYTES:
            raise UserError(f"{label} is over {MOST_BYTES >> 30} GB unpacked.")
        folder = dirname(found[0].name)
        beside = {basename(one.name): one for one in entries if dirname(one.name) == folder}
        try:
            if found[0].size > _MOST_MANIFEST_BYTES:
                raise _damaged(label, MANIFEST_NAME)
            manifest = decode_manifest(_content(found[0], label), label)
        except (ValueError, RecursionError) as error:
            raise _damaged(label, MANIFEST_NAME) from error
        files = {}
        for name, expected in manifest.checksums.items():
            if name in (MANIFEST_NAME, PREDICTIONS_NAME) or not _FILE_NAME.fullmatch(name):
                raise UserError(f"{label} lists {name[:80]!r}, which is no file of a model.")
            if name in beside:
                files[name] = _content(beside[name], label)
            if name not in files or checksum(files[name]) != expected:
                raise _damaged(label, name)
    return manifest, files


def _content(entry: SourceFile, label: str) -> bytes:
    try:
        # With no size to stop at, zipfile inflates an entry that lies about its own in full.
        with entry.open() as stream:
            return stream.read(entry.size + 1)
    except UNREADABLE as error:
        raise _damaged(label, basename(entry.name)) from error


def _damaged(label: str, name: str) -> UserError:
    return UserError(f"In {label}, {name} is missing or damaged. Download the model again.")
