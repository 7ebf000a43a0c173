"""Writing a corpus to a file, a folder or a zip, one document at a time."""

import shutil
import stat
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import brat, brat_config, iob, jsonl
from mlcore.formats.corpus import Losses
from mlcore.schema import Schema
from mlcore.wording import counted

FORMATS = {
    "brat": ("brat standoff", "A .txt and an .ann for each document, with brat's configuration."),
    "iob": ("IOB2", "One token on each line. It holds no relations or nested spans."),
    "jsonl": ("Glossator JSONL", "One document on each line, with the origin of each annotation."),
}

Files = Iterator[tuple[str, Iterable[bytes]]]


@dataclass
class WriteReport:
    documents: int = 0
    renamed: list[tuple[str, str]] = field(default_factory=list)
    losses: Losses = field(default_factory=Losses)
    partial: int = 0

    def remarks(self) -> list[str]:
        counts = "; ".join(f"{what}: {number:,}" for what, number in (+self.losses).items())
        lost = [f"Left out, as the format cannot hold them: {counts}."] if counts else []
        if self.partial:
            lost.append(
                f"The gold of {counted(self.partial, 'document')} is not complete for every type. "
                "Only JSONL records that; here, what is not marked will read as absent."
            )
        return lost + [f"A second {old} was written as {new}." for old, new in self.renamed]


def write_corpus(
    documents: Iterable[Document],
    schema: Schema,
    out: Path,
    format_name: str,
    *,
    force: bool = False,
    progress: Callable[[int], None] = lambda written: None,
) -> WriteReport:
    """Nothing appears at `out` until all is written, and only `force` replaces what is there."""
    check_destination(out, force)
    report = WriteReport()
    as_zip = out.suffix.lower() == ".zip"
    as_folder = not as_zip and (format_name == "brat" or out.is_dir())
    if as_folder and out.is_file():
        raise UserError(f"{out} is a file, but brat is written as a folder or a .zip.")
    documents = _counted(documents, _implied_complete(schema, format_name), report, progress)
    files = _files(documents, schema, format_name, as_zip or as_folder, report)
    save: Callable[[Files, Path], None] = (
        _to_zip if as_zip else _to_folder if as_folder else _to_file
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    beside = out if out.is_dir() else out.parent
    with tempfile.TemporaryDirectory(dir=beside, prefix=".glossator-") as scratch:
        save(files, draft := Path(scratch, "draft"))
        if out.is_dir():
            shutil.copytree(draft, out, dirs_exist_ok=True, copy_function=shutil.move)
        else:
            draft.replace(out)
    return report


def check_destination(out: Path, force: bool) -> None:
    in_use = any(out.iterdir()) if out.is_dir() else out.exists() and out.stat().st_size > 0
    if in_use and not force:
        raise UserError(f"{out} is not empty. Choose another place, or overwrite it with --force.")
    if out.exists() and not out.is_file() and (out.suffix.lower() == ".zip" or not out.is_dir()):
        raise UserError(f"{out} is not an ordinary file. Choose another place.")


def _implied_complete(schema: Schema, format_name: str) -> frozenset[str]:
    """The types for which a reader will take every document of this format to be complete."""
    if format_name == "iob":
        return frozenset(span.name for span in schema.spans)
    return schema.type_names() if format_name == "brat" else frozenset()


def _counted(
    documents: Iterable[Document],
    implied: frozenset[str],
    report: WriteReport,
    progress: Callable[[int], None],
) -> Iterator[Document]:
    for document in documents:
        report.documents += 1
        report.partial += not all(map(document.is_complete_for, implied))
        progress(report.documents)
        yield document


def _files(
    documents: Iterable[Document], schema: Schema, format_name: str, many: bool, report: WriteReport
) -> Files:
    if format_name == "jsonl":
        yield "documents.jsonl", jsonl.write_jsonl(documents, schema)
    elif format_name == "brat":
        for name, config in brat_config.write_config(schema, report.losses).items():
            yield name, [config.encode()]
        for name, document in _uniquely_named(documents, report):
            yield f"{name}.txt", [document.text.encode()]
            if document.items is not None:
                lines = brat.write_annotations(document.text, document.items, report.losses)
                yield f"{name}.ann", [lines.encode()]
    elif many:
        for name, document in _uniquely_named(documents, report):
            yield f"{name}.iob", [iob.write_iob(document, report.losses).encode()]
    else:
        yield "documents.iob", (iob.write_iob(d, report.losses).encode() for d in documents)


def _uniquely_named(
    documents: Iterable[Document], report: WriteReport
) -> Iterator[tuple[str, Document]]:
    # Letter case does not tell files apart on Windows or macOS.
    taken: set[str] = set()
    for document in documents:
        name = document.name
        if name.lower() in taken:
            names = (f"{document.name}~{number}" for number in count(2))
            name = next(name for name in names if name.lower() not in taken)
            report.renamed.append((document.name, name))
        taken.add(name.lower())
        yield name, document


def _to_file(files: Files, path: Path) -> None:
    with path.open("wb") as stream:
        for _, chunks in files:
            stream.writelines(chunks)


def _to_folder(files: Files, folder: Path) -> None:
    folder.mkdir()
    for name, chunks in files:
        path = folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as stream:
            stream.writelines(chunks)


def _to_zip(files: Files, path: Path) -> None:
    now = time.localtime()[:6]
    with zipfile.ZipFile(path, "w") as archive:
        for name, chunks in files:
            entry = zipfile.ZipInfo(name, now)
            # zipfile's own mode would unpack files that a brat server's account cannot read.
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, b"".join(chunks), zipfile.ZIP_DEFLATED, compresslevel=1)
