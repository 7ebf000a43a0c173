"""Glossator's JSON Lines: one document on each line, with everything that a project holds of it."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from mlcore.annotations import Item, Name, spans_of
from mlcore.documents import Document
from mlcore.edits import loose_ids
from mlcore.formats.corpus import Corpus
from mlcore.formats.records import Record, note_metadata, visible_name
from mlcore.formats.sources import safe_name
from mlcore.schema import Schema
from mlcore.schema_growth import merge_schemas

SUFFIXES = (".jsonl", ".ndjson")

_VERSION = 1
# A data frame may write a number as a decimal or as a string.
_READABLE = (b"null", *(spelling % _VERSION for spelling in (b"%d", b"%d.0", b'"%d"')))


class _Line(msgspec.Struct, omit_defaults=True, kw_only=True):
    format: int | None = None
    name: str | None = None
    text: str
    text_crc32: int | None = None
    items: tuple[Item, ...] | None = None
    complete_for: list[Name] | None = None
    spans_only: bool = False
    tokenised: bool = False
    meta: dict[str, Any] = {}
    schema: Schema | None = None


def is_own(record: Record) -> bool:
    fields = record.fields
    has_items = record.starts("items", b"[") and (
        b'"kind"' in record.json or len(fields["items"]) < 3
    )
    has_version = "format" in fields and bytes(fields["format"]).isdigit()
    return "text" in fields and (has_items or has_version)


def read_jsonl(records: Sequence[Record], corpus: Corpus) -> list[Document]:
    documents = []
    for number, record in enumerate(records, 1):
        with corpus.noting_errors():
            documents.append(_document(record, number, corpus))
    others = {name for record in records for name in record.fields}.difference(
        _Line.__struct_fields__
    )
    note_metadata(records[0].file, sorted(others), corpus)
    return documents


def _document(record: Record, number: int, corpus: Corpus) -> Document:
    if bytes(record.fields.get("format", b"null")) not in _READABLE:
        raise record.error(f"Its “format” is not {_VERSION}. A newer Glossator may read it.")
    line = record.decoded(_Line)
    if fault := _fault(line):
        raise record.error(fault)
    if line.schema:
        corpus.schema = merge_schemas(corpus.schema, line.schema)
    return Document(
        visible_name(line.name or "") or f"{safe_name(record.file.stem)}-{number:05}",
        line.text,
        line.items,
        None if line.complete_for is None else frozenset(line.complete_for),
        spans_only=line.spans_only,
        tokenised=line.tokenised,
        meta=record.values(without=_Line.__struct_fields__) | line.meta,
        source=record.source,
    )


def _fault(line: _Line) -> str | None:
    items = line.items or ()
    if items and line.text_crc32 not in (None, zlib.crc32(line.text.encode())):
        return (
            "The text has changed since it was written, so its offsets may be wrong. "
            "If they are right, remove “text_crc32”."
        )
    by_id = {item.id: item for item in items}
    if len(by_id) < len(items):
        return "Two items have the same id."
    if loose := loose_ids(by_id):
        return f"{loose[0]} points to something that is missing, or is the wrong kind of item."
    for span in spans_of(items):
        if span.fragment_outside(len(line.text)):
            return f"{span.id} is reversed or outside the text of {len(line.text)} characters."
    return None


def write_jsonl(documents: Iterable[Document], schema: Schema) -> Iterator[bytes]:
    for index, document in enumerate(documents):
        known = document.complete_for
        line = _Line(
            format=_VERSION,
            name=document.name,
            text=document.text,
            text_crc32=zlib.crc32(document.text.encode()) if document.items else None,
            items=document.items,
            complete_for=None if known is None else sorted(known),
            spans_only=document.spans_only,
            tokenised=document.tokenised,
            meta=dict(document.meta),
            schema=None if index else schema,
        )
        yield msgspec.json.encode(line) + b"\n"
