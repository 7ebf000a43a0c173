"""Files with one document in each row or JSON object: finding its text, name and metadata."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import msgspec

from mlcore.documents import Document, Source
from mlcore.formats import limits
from mlcore.formats.corpus import BadFilesError, Corpus
from mlcore.formats.sources import SourceFile, numbered_lines, safe_name
from mlcore.wording import counted

TEXT_COLUMNS = ("text", "abstract", "content", "body", "document", "paragraph", "sentence")

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_ID = re.compile(r"[!-~]{0,100}")
_STRING_OR_NAN = re.compile(r'("(?:[^"\\\r\n]++|\\.)*+"?)|NaN|-?Infinity')

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class Record:
    """A JSON object whose values are not yet decoded. `nth` tells apart those on one line."""

    file: SourceFile
    line: int
    json: bytes
    fields: Mapping[str, msgspec.Raw]
    nth: int | None

    @property
    def source(self) -> Source:
        return Source(self.file.name, self.line)

    def error(self, message: str) -> BadFilesError:
        return self.file.error(
            self.line, f"In record {self.nth:,}: {message}" if self.nth else message
        )

    def starts(self, name: str, opening: bytes) -> bool:
        return name in self.fields and memoryview(self.fields[name])[: len(opening)] == opening

    def decoded(self, shape: type[Shape]) -> Shape:
        return self._decoded(self.json, shape)

    def values(self, without: Iterable[str] = ()) -> dict[str, Any]:
        skipped = set(without)
        fields = self.fields.items()
        return {name: self._decoded(raw, object) for name, raw in fields if name not in skipped}

    def _decoded(self, json: bytes | msgspec.Raw, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(json, type=shape, strict=False)
        except (msgspec.DecodeError, RecursionError) as error:
            raise self.error(_reason(error)) from error


def looks_like_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def json_records(file: SourceFile, text: str, corpus: Corpus) -> list[Record]:
    """The objects of a JSON array, of JSON Lines, or of a file that is one object."""
    records, values = [], list(_json_values(file, text))
    on_one_line = len(values) > 1 and values[0][0] == values[-1][0]
    for nth, (line, json) in enumerate(values, 1):
        with corpus.noting_errors():
            try:
                records.append(
                    Record(file, line, json, _FIELDS.decode(json), nth if on_one_line else None)
                )
            except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
                raise file.error(line, f"Expected one JSON object. {_reason(error)}") from error
    return records


def _json_values(file: SourceFile, text: str) -> Iterator[tuple[int, bytes]]:
    if "NaN" in text or "Infinity" in text:
        # JSON has neither, but Python writes them for the empty cells of a data frame.
        text = _STRING_OR_NAN.sub(lambda match: match[1] or "null", text)
    if not re.match(r"\s*(?:\[|\{[ \t]*[\r\n])", text):
        yield from ((n, line.encode()) for n, line in numbered_lines(text) if line.strip())
        return
    whole = text.encode()
    try:
        found = msgspec.json.decode(
            whole, type=list[msgspec.Raw] if text.lstrip()[0] == "[" else msgspec.Raw
        )
    except (msgspec.DecodeError, RecursionError) as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        line = whole.count(b"\n", 0, int(byte[1])) + 1 if byte else None
        raise file.error(line, _reason(error)) from error
    line, at = 1, 0
    for json in map(bytes, found if isinstance(found, list) else [found]):
        start = whole.index(json, at)
        line += whole.count(b"\n", at, start)
        yield line, json
        line, at = line + json.count(b"\n"), start + len(json)


def _reason(error: Exception) -> str:
    return limits.TOO_DEEP if isinstance(error, RecursionError) else f"{error}."


def column_named(wanted: str, names: Iterable[str]) -> str | None:
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return wanted if wanted in alike else next(iter(alike), None)


def text_column(
    file: SourceFile, rows: Sequence[Mapping[str, Any]], wanted: str | None, corpus: Corpus
) -> str | None:
    """The column that was asked for, or one with a usual name, or the only one with sentences."""
    texts: dict[str, list[str]] = {}
    for row in rows:
        for name, value in row.items():
            if isinstance(value, str):
                texts.setdefault(name, []).append(value)
    if len(texts) > 1:
        corpus.columns |= dict.fromkeys(islice(texts, limits.MAX_COLUMNS))
    choice = ", ".join(f"“{name[:40]}”" for name in list(texts)[:20])
    if wanted and texts:
        if found := column_named(wanted, texts):
            return found
        raise file.error(None, f"It has no column “{wanted}”, only {choice}.")
    usual = list(filter(None, (column_named(name, texts) for name in TEXT_COLUMNS)))
    prose = [name for name, values in texts.items() if is_prose(values[:200])]
    if prose:
        # A column such as “document” or “sentence” often only says which one it is.
        usual = [n for n in usual if n.lower() == "text" or not all(map(_ID.fullmatch, texts[n]))]
    if usual or len(prose) == 1:
        return (usual or prose)[0]
    corpus.columns |= dict.fromkeys(islice(texts, limits.MAX_COLUMNS))
    advice = f"Choose the column that holds the text: {choice}." if texts else ""
    corpus.remark(file.name, None, f"No text was found, so it was passed over. {advice}".strip())
    return None


def is_prose(values: Sequence[str]) -> bool:
    filled = [value for value in values if value.strip()]
    return sum(len(value.split(None, 20)) for value in filled) >= 4 * len(filled) > 0


def read_texts(
    file: SourceFile,
    rows: Sequence[tuple[int, Mapping[str, Any]]],
    wanted: str | None,
    corpus: Corpus,
) -> list[Document]:
    """An unannotated document from each row, which comes with its line."""
    if (column := text_column(file, [row for _, row in rows], wanted, corpus)) is None:
        return []
    documents, empty = [], []
    for number, (line, row) in enumerate(rows, 1):
        with corpus.noting_errors():
            text = row.get(column)
            if not isinstance(text, str | None):
                raise file.error(line, f"Its “{column}” is not a string.")
            if not text or text.isspace():
                empty.append(line)
                continue
            meta = {name: value for name, value in row.items() if name != column}
            name = take_name(meta, file.stem, meta.get(column_named("id", meta) or ""), number)
            documents.append(Document(name, text, meta=meta, source=Source(file.name, line)))
    if empty:
        message = f"Passed over, as “{column}” is empty: {counted(len(empty), 'row')}, from here."
        corpus.remark(file.name, empty[0], message)
    if column != wanted and column.lower() != "text":
        corpus.remark(file.name, None, f"The text was taken from the column “{column}”.")
    note_metadata(file, (name for d in documents for name in d.meta), corpus)
    return documents


def take_name(meta: dict[str, Any], stem: str, key: object, number: int) -> str:
    """A record's own name, which leaves `meta`, or else one made from its id or its number."""
    if isinstance(own := meta.get(field := column_named("name", meta) or ""), str):
        name = visible_name(own)
        if name == own:
            del meta[field]
        if name:
            return name
    key = str(key).strip() if isinstance(key, str | int) else ""
    if not key.isdecimal() and (name := visible_name(key)):
        return name
    return f"{safe_name(stem)}-{(key if key.isdecimal() else str(number)).zfill(5)}"


def visible_name(name: str) -> str:
    """An export must not write a document as a hidden file, which readers pass over."""
    return re.sub(r"(?<![^/])\.", "_", safe_name(name))


def note_metadata(file: SourceFile, fields: Iterable[str], corpus: Corpus) -> None:
    """Another tool's annotations can be among these fields, so the report names them."""
    if names := list(dict.fromkeys(fields)):
        more = ", …" if len(names) > 20 else "."
        corpus.remark(file.name, None, f"Kept as metadata: {', '.join(names[:20])}{more}")
