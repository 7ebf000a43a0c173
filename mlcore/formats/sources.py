"""Finding the files in folders and zips, and turning their bytes into text."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from posixpath import splitext
from typing import IO

import chardet

from mlcore.errors import UserError
from mlcore.formats import limits
from mlcore.formats.corpus import BadFilesError, Problem

_JUNK = {"__macosx", "thumbs.db", "desktop.ini"}
# These hide in plain ASCII, and would turn a formula such as ~{abcd~} into other letters.
_LIKE_ASCII = ("hz", "utf-7")
# Among the code pages of DOS and mainframes, one often fits “50 °C” better than Windows' own.
_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
_UTF8_NAME_FLAG = 0x800
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class SourceFile:
    """`name` is relative to the folder or zip that was given, with forward slashes.

    `guessed` gains each code page that `text` took the file for, since only Unicode is certain.
    """

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    guessed: list[str] = field(default_factory=list, compare=False)

    @property
    def stem(self) -> str:
        return splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        return splitext(self.name)[1].lower()

    def text(self, most_bytes: int = limits.MAX_FILE_BYTES) -> str:
        try:
            # With no size to stop at, zipfile inflates an entry that lies about its own in full.
            with self.open() as stream:
                data = stream.read(min(self.size or most_bytes, most_bytes) + 1)
        except (
            OSError,
            EOFError,
            RuntimeError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise self.error(None, f"It cannot be read ({error}).") from error
        # Not charset-normalizer: it takes valid UTF-8 that is rich in symbols for a code page.
        encoding = chardet.detect(
            data,
            max_bytes=most_bytes if len(data) > most_bytes else len(data) + 1,
            encoding_era=_IN_USE,
            prefer_superset=True,
            no_match_encoding=None,
            exclude_encodings=_LIKE_ASCII,
        )["encoding"]
        if encoding is None:
            cause = "It has a NUL byte, or is not text" if b"\0" in data else "It is not text"
            raise self.error(None, f"{cause}. Save it as plain text in UTF-8.")
        if not (data.isascii() or encoding.lower().startswith("utf")):
            self.guessed.append(encoding)
        try:
            return data.decode(encoding, "ignore" if len(data) > most_bytes else "strict")
        except UnicodeError as error:
            raise self.error(None, f"It is damaged {encoding}. Save it again in UTF-8.") from error

    def error(self, line: int | None, message: str) -> BadFilesError:
        return BadFilesError(Problem(self.name, line, message))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    # str.splitlines would also break at separators that a quoted text may hold.
    return enumerate(_LINE_END.split(text), 1)


def file_on_disk(path: Path, name: str) -> SourceFile:
    return SourceFile(name, path.stat().st_size if path.exists() else 0, lambda: path.open("rb"))


def files_in_folder(folder: Path) -> list[SourceFile]:
    files = _walk(folder, "", (folder.resolve(),))
    return sorted(within_limits(files), key=lambda file: file.name)


def _walk(folder: Path, prefix: str, within: tuple[Path, ...]) -> Iterator[SourceFile]:
    """Path.rglob would pass over linked and unreadable folders, and broken links, in silence."""
    if len(within) > limits.MAX_NESTING:
        raise BadFilesError(Problem(f"{prefix[:60]}…", None, limits.TOO_DEEP))
    for path in folder.iterdir():
        name = prefix + path.name
        if _is_junk(path.name):
            continue
        if path.is_file() or not path.exists():
            yield file_on_disk(path, name)
        elif path.is_dir():
            real = path.resolve()
            if not any(outer.is_relative_to(real) for outer in within):
                yield from _walk(path, f"{name}/", (*within, real))


def files_in_zip(source: Path | IO[bytes], label: str, stack: ExitStack) -> list[SourceFile]:
    """The files stay readable until `stack` closes. Nothing is unpacked to disk."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(source))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise BadFilesError(Problem(label, None, "It is not a zip, or is damaged.")) from error
    # zipfile cannot bound how much the other methods unpack at once.
    if any(entry.compress_type not in _ZIP_METHODS for entry in archive.infolist()):
        message = "It is compressed in an unusual way. Zip it again with the default method."
        raise BadFilesError(Problem(label, None, message))
    files = (
        SourceFile(safe_name(_name_of(entry)), entry.file_size, partial(archive.open, entry))
        for entry in archive.infolist()
        if not entry.filename.endswith(("/", "\\"))
    )
    kept = within_limits(file for file in files if not _is_junk(file.name))
    return sorted(kept, key=lambda file: file.name)


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then takes them for cp437."""
    if not entry.flag_bits & _UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def safe_name(name: str) -> str:
    """A relative path that cannot leave its folder, on any system."""
    name = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", re.sub(r"^[A-Za-z]:", "_", name))
    return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def within_limits(files: Iterable[SourceFile]) -> Iterator[SourceFile]:
    total = 0
    for count, file in enumerate(files, 1):
        total += file.size
        if file.size > limits.MAX_FILE_BYTES:
            raise file.error(None, f"It is over {limits.MAX_FILE_BYTES >> 20} MB. Split it.")
        if file.name.count("/") > limits.MAX_NESTING:
            raise BadFilesError(Problem(f"{file.name[:60]}…", None, limits.TOO_DEEP))
        if count > limits.MAX_FILES or total > limits.MAX_TOTAL_BYTES:
            raise UserError(
                f"The input is over {limits.MAX_FILES:,} files or "
                f"{limits.MAX_TOTAL_BYTES >> 30} GB unpacked. Give it in parts."
            )
        yield file


def _is_junk(name: str) -> bool:
    return any(part.startswith(".") or part in _JUNK for part in name.lower().split("/"))
