"""A whole site as one zip: its tables, its stored files and its own secret key."""

import posixpath
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from typing import IO, Literal

import msgspec
from django.conf import settings
from django.core.exceptions import SuspiciousOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotator.services import held_out, site, snapshots
from annotator.services.jobs import Progress
from mlcore.errors import UserError
from mlcore.saved.manifest import UNREADABLE
from mlcore.wording import counted

_CONTENTS, _KEY, _FILES = "backup.json", "secret-key", "files/"
_UNFIT = (
    DataError,
    IntegrityError,
    ValidationError,
    LookupError,
    StopIteration,
    TypeError,
    ValueError,
)

_Entries = dict[str, zipfile.ZipInfo]


class Contents(msgspec.Struct):
    """`key_check` tells whether a site has the same secret key, and does not give that away."""

    format: Literal[1]
    glossator: str
    made_at: datetime
    migrations: list[snapshots.Migration]
    rows: dict[str, int]
    files: int
    key_check: str

    def __str__(self) -> str:
        counts = {
            "accounts": self.rows["auth_user"],
            "projects": self.rows["annotator_project"],
            "documents": self.rows["annotator_document"],
            "edits": self.rows["annotator_edit"],
            "stored files": self.files,
        }
        listed = ", ".join(f"{name} {count:,}" for name, count in counts.items())
        return f"the site as of {self.made_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC: {listed}"


def write(out: IO[bytes], progress: Progress) -> Contents:
    """It changes nothing, and does not migrate, so it also serves before an upgrade."""
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with snapshots.one_moment():
            made_at, migrations, rows = timezone.now(), snapshots.applied_migrations(), {}
            if not migrations:
                raise UserError("There is no site here. Check GLOSSATOR_DATA_DIR and DATABASE_URL.")
            tables = snapshots.tables_after(migrations)
            for done, table in enumerate(tables):
                progress(0.7 * done / len(tables), "Reading the database")
                with archive.open(_entry_of(table), "w", force_zip64=True) as entry:
                    rows[snapshots.name_of(table)] = snapshots.write(table, entry)
        # A file is stored before any row names it, and never changes, so none in use is missed.
        names, files = list(_stored_names("")), 0
        for done, name in enumerate(names):
            progress(0.7 + 0.3 * done / len(names), "Copying the files")
            files += _add_file(archive, name)
        if settings.SECRET_KEY_FILE:
            archive.writestr(_KEY, settings.SECRET_KEY)
        check = _check_of(settings.SECRET_KEY)
        contents = Contents(1, version("glossator"), made_at, migrations, rows, files, check)
        archive.writestr(_CONTENTS, msgspec.json.format(msgspec.json.encode(contents)))
    return contents


def restore(source: IO[bytes], progress: Progress) -> tuple[Contents, bool]:
    """Into a site with no accounts or projects. Also gives whether it has the backup's key."""
    progress(0, "Checking the backup")
    archive, entries = _opened(source)
    contents, tables = _checked(archive, entries)
    site.migrate()
    if not site.is_empty():
        raise UserError(
            "This site has accounts or projects, so nothing was restored. "
            "Restore into a new data folder, or a new database."
        )
    names = [name for name in entries if name.startswith(_FILES)]
    for done, name in enumerate(names):
        progress(0.3 * done / len(names), "Copying the files")
        _put_file(archive, entries[name], name.removeprefix(_FILES))
    snapshots.migrate_to(contents.migrations)
    try:
        with transaction.atomic():
            for done, table in enumerate(tables):
                progress(0.3 + 0.7 * done / len(tables), "Filling the database")
                name = snapshots.name_of(table)
                with archive.open(entries[_entry_of(table)]) as lines:
                    if snapshots.load(table, filter(bytes.strip, lines)) != contents.rows[name]:
                        raise ValueError("Their number is not the one that was backed up.")
            name = "related tables"  # Foreign keys are checked last.
    except _UNFIT as error:
        reason = " ".join(str(error).split())[:300]
        raise UserError(f"Nothing was restored: the rows of {name} do not fit. {reason}") from error
    same_key = _check_of(settings.SECRET_KEY) == contents.key_check
    if settings.SECRET_KEY_FILE and (key := _key_in(archive, entries, contents)):
        settings.SECRET_KEY_FILE.write_text(key)
        same_key = True
    held_out.forget_results()
    site.migrate()
    return contents, same_key


def _opened(source: IO[bytes]) -> tuple[zipfile.ZipFile, _Entries]:
    """A backup that was unpacked and zipped again may lie in a folder, and have backslashes."""
    try:
        archive = zipfile.ZipFile(source)
        damaged = archive.testzip()
    except UNREADABLE as error:
        raise UserError("This is not a whole backup: it is no zip, or was cut short.") from error
    if damaged:
        raise UserError(f"The backup is damaged, in {damaged}. Nothing was restored.")
    entries = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
    roots = [n.removesuffix(_CONTENTS) for n in entries if posixpath.basename(n) == _CONTENTS]
    if len(roots) != 1:
        raise UserError(f"This zip is not one Glossator backup, which has one {_CONTENTS}.")
    own = (name for name in entries if name.startswith(roots[0]) and not name.endswith("/"))
    return archive, {name.removeprefix(roots[0]): entries[name] for name in own}


def _checked(archive: zipfile.ZipFile, entries: _Entries) -> tuple[Contents, list[snapshots.Table]]:
    try:
        contents = msgspec.json.decode(archive.read(entries[_CONTENTS]), type=Contents)
    except ValueError as error:
        raise UserError(
            f"The backup's {_CONTENTS} is damaged, or from a newer Glossator: {error}"
        ) from error
    tables = snapshots.tables_after(contents.migrations)
    if not tables or set(map(snapshots.name_of, tables)) != contents.rows.keys():
        raise UserError(f"The backup's {_CONTENTS} is damaged: it lists the wrong tables.")
    if lacking := [name for name in map(_entry_of, tables) if name not in entries]:
        raise UserError(f"The backup lacks {lacking[0]}. Nothing was restored.")
    if (lost := contents.files - sum(name.startswith(_FILES) for name in entries)) > 0:
        raise UserError(f"The backup lacks {counted(lost, 'stored file')}. Nothing was restored.")
    return contents, tables


def _key_in(archive: zipfile.ZipFile, entries: _Entries, contents: Contents) -> str | None:
    """Only the very key that the site had, even if an editor has added a line end to it."""
    saved = archive.read(entries[_KEY]).decode(errors="replace") if _KEY in entries else ""
    return next((k for k in (saved, saved.strip()) if _check_of(k) == contents.key_check), None)


def _entry_of(table: snapshots.Table) -> str:
    return f"tables/{snapshots.name_of(table)}.jsonl"


def _stored_names(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (posixpath.join(folder, name) for name in files)
        for name in folders:
            yield from _stored_names(posixpath.join(folder, name))


def _add_file(archive: zipfile.ZipFile, name: str) -> bool:
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        return False  # It had expired, and has just been removed.
    # Weights and zips hardly shrink, so these are stored as they are.
    details = zipfile.ZipInfo(_FILES + name, timezone.now().timetuple()[:6])
    with file, archive.open(details, "w", force_zip64=True) as entry:
        shutil.copyfileobj(file, entry)
    return True


def _put_file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> None:
    """The storage may be the one that the backup was made from, or hold a broken-off restore."""
    try:
        if default_storage.exists(name):
            if default_storage.size(name) == entry.file_size:
                return
            default_storage.delete(name)
        with archive.open(entry) as file:
            default_storage.save(name, File(file))
    except SuspiciousOperation as error:
        raise UserError(f"The backup names a file outside the site: {name[:100]!r}.") from error


def _check_of(key: str) -> str:
    return salted_hmac("glossator.backup", "key", key, algorithm="sha256").hexdigest()[:16]
