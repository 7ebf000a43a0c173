"""Writing a corpus to a file, a folder or a zip, one document at a time."""

import shutil
import stat
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import brat, brat_config, brat_looks, docbin, iob, jsonl
from mlcore.formats.losses import Losses
from mlcore.schema import Schema
from mlcore.wording import counted

FORMATS = {
    "brat": ("brat standoff", "A .txt and an .ann for each document, with brat's configuration."),
    "jsonl": ("Glossator JSONL", "One document on each line, with nothing lost."),
    "iob": ("IOB2", "One token on each line. It holds no relations."),
    "bioes": ("BIOES", "The same, with tags for last and single tokens."),
    "spacy": ("spaCy DocBin", "Entities and nested spans, ready for spacy train."),
}
TAG_FORMATS = ("iob", "bioes")
FORMAT_BY_SUFFIX = (
    dict.fromkeys(iob.SUFFIXES, "iob")
    | dict.fromkeys(jsonl.SUFFIXES, "jsonl")
    | {".bioes": "bioes", docbin.SUFFIX: "spacy"}
)

_MOST_RENAMES_NAMED = 100

Files = Iterator[tuple[str, Iterable[bytes]]]
Parts = Mapping[str, Iterable[Document]]
"""The documents of each part of a split, by its name."""


@dataclass
class WriteReport:
    format_name: str
    losses: Losses
    parts: Counter[str] = field(default_factory=Counter)
    renamed: list[tuple[str, str]] = field(default_factory=list)
    partial: int = 0
    unannotated: int = 0

    @property
    def documents(self) -> int:
        return self.parts.total()

    def summary(self) -> str:
        parts = ", ".join(f"{number:,} {name}" for name, number in self.parts.items() if name)
        return counted(self.documents, "document") + (f" ({parts})" if parts else "")

    def remarks(self) -> list[str]:
        counts = "; ".join(f"{what}: {number:,}" for what, number in self.losses.counts.items())
        remarks = [f"Left out, as the format cannot hold them: {counts}."] if counts else []
        if self.partial:
            outcome = "JSONL records that; here, what is not marked will read as absent."
            if self.format_name == "spacy":
                outcome = "There, a token outside the entities is written as unknown."
            remarks.append(
                f"The annotation of {counted(self.partial, 'document')} is not complete for every "
                f"type. {outcome}"
            )
        if self.unannotated:
            remarks.append(
                f"Unannotated, but tagged O throughout: {counted(self.unannotated, 'document')}."
            )
        named, others = self.renamed[:_MOST_RENAMES_NAMED], self.renamed[_MOST_RENAMES_NAMED:]
        remarks += [f"A second {old} was written as {new}." for old, new in named]
        return remarks + ([f"So were {counted(len(others), 'more name')}."] if others else [])


def write_corpus(
    documents: Iterable[Document] | Parts,
    schema: Schema,
    out: Path,
    format_name: str,
    *,
    force: bool = False,
    column_per_type: bool = False,
    listing: Callable[[str], object] = lambda line: None,
    progress: Callable[[int], None] = lambda written: None,
) -> WriteReport:
    """Nothing appears at `out` until all is written, and only `force` replaces what is there.

    `listing` is given a line for each thing that the format could not hold.
    """
    check_destination(out, force)
    if column_per_type and format_name not in TAG_FORMATS:
        raise UserError("A column for each type needs the format iob or bioes.")
    parts: Parts = documents if isinstance(documents, Mapping) else {"": documents}
    as_zip = out.suffix.lower() == ".zip"
    as_folder = not as_zip and (format_name == "brat" or out.is_dir() or "" not in parts)
    if as_folder and out.is_file():
        raise UserError(f"{out} is a file, but this is written as a folder or a .zip.")
    report = WriteReport(format_name, Losses(listing), Counter(dict.fromkeys(parts, 0)))
    writer = _Writer(schema, format_name, as_zip or as_folder, column_per_type, report, progress)
    save: Callable[[Files, Path], None] = (
        _to_zip if as_zip else _to_folder if as_folder else _to_file
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    beside = out if out.is_dir() else out.parent
    with tempfile.TemporaryDirectory(dir=beside, prefix=".glossator-") as scratch:
        save(writer.files(parts), draft := Path(scratch, "draft"))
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


@dataclass
class _Writer:
    """`many` says that the destination can hold more than one file."""

    schema: Schema
    format_name: str
    many: bool
    column_per_type: bool
    report: WriteReport
    progress: Callable[[int], None]

    def files(self, parts: Parts) -> Files:
        if self.format_name == "brat":
            schema = brat_config.writable(self.schema, self.report.losses)
            configs = {"annotation.conf": brat_config.write_types(schema)}
            for name, config in (configs | brat_looks.write_looks(schema)).items():
                yield name, [config.encode()]
        write = {"brat": self._brat, "jsonl": self._jsonl, "spacy": self._docbins}
        for part, documents in parts.items():
            yield from write.get(self.format_name, self._iob)(part, self._counted(part, documents))

    def _brat(self, part: str, documents: Iterable[Document]) -> Files:
        for name, document in self._uniquely_named(documents):
            stem = f"{part}/{name}" if part else name
            yield f"{stem}.txt", [document.text.encode()]
            self.report.losses.add_metadata(document)
            if document.items is not None:
                yield f"{stem}.ann", [brat.write_annotations(document, self.report.losses).encode()]

    def _jsonl(self, part: str, documents: Iterable[Document]) -> Files:
        yield f"{part or 'documents'}.jsonl", jsonl.write_jsonl(documents, self.schema)

    def _docbins(self, part: str, documents: Iterable[Document]) -> Files:
        """spaCy reads a folder of DocBins as it reads one."""
        stem = part or "documents"
        shards = docbin.write_docbins(documents, self.schema, self.report.losses, sharded=self.many)
        first, second = next(shards), next(shards, None)
        if second is None:
            yield stem + docbin.SUFFIX, [first]
            return
        for number, shard in enumerate(chain((first, second), shards), 1):
            yield f"{stem}/{number:05}{docbin.SUFFIX}", [shard]

    def _iob(self, part: str, documents: Iterable[Document]) -> Files:
        columns = [span.name for span in self.schema.spans] if self.column_per_type else []
        bioes = self.format_name == "bioes"

        def lines(document: Document) -> bytes:
            self.report.unannotated += document.items is None
            return iob.write_iob(
                document, self.report.losses, bioes=bioes, columns=columns
            ).encode()

        if self.many and not part:
            for name, document in self._uniquely_named(documents):
                yield f"{name}.{self.format_name}", [lines(document)]
        else:
            yield f"{part or 'documents'}.{self.format_name}", map(lines, documents)

    def _counted(self, part: str, documents: Iterable[Document]) -> Iterator[Document]:
        # A reader will take every document to be complete for these types.
        spans = frozenset(span.name for span in self.schema.spans)
        others = {"brat": self.schema.type_names(), "jsonl": frozenset[str]()}
        implied = others.get(self.format_name, spans)
        for document in documents:
            silent = document.spans_only and not implied <= spans
            whole = not silent and all(map(document.is_complete_for, implied))
            self.report.partial += not whole and document.items is not None
            self.report.parts[part] += 1
            self.progress(self.report.documents)
            yield document

    def _uniquely_named(self, documents: Iterable[Document]) -> Iterator[tuple[str, Document]]:
        # Letter case does not tell files apart on Windows or macOS.
        repeats: dict[str, int] = {}
        for document in documents:
            name, key = document.name, document.name.lower()
            if key in repeats:
                number = next(n for n in count(repeats[key] + 1) if f"{key}~{n}" not in repeats)
                name, repeats[key] = f"{name}~{number}", number
                self.report.renamed.append((document.name, name))
            repeats[name.lower()] = 1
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
            entry.compress_type = zipfile.ZIP_DEFLATED
            if isinstance(chunks, list):
                archive.writestr(entry, b"".join(chunks), compresslevel=1)
            else:
                with archive.open(entry, "w", force_zip64=True) as stream:
                    stream.writelines(chunks)
