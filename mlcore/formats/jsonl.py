"""Glossator's JSON Lines: one document on each line, with everything that a project holds of it."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

from mlcore.annotations import Item, Name, spans_of
from mlcore.documents import Document
from mlcore.edits import loose_ids
from mlcore.formats.corpus import Corpus
from mlcore.formats.sources import SourceFile, numbered_lines, safe_name
from mlcore.schema import Schema
from mlcore.schema_growth import merge_schemas

SUFFIXES = (".jsonl", ".ndjson")


class _Record(msgspec.Struct, omit_defaults=True, kw_only=True):
    format: Literal[1] | None = None
    name: str | None = None
    text: str
    text_crc32: int | None = None
    items: tuple[Item, ...] | None = None
    complete_for: list[Name] | None = None
    schema: Schema | None = None


_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_RECORD = msgspec.json.Decoder(_Record)


def looks_like_jsonl(text: str) -> bool:
    try:
        return "text" in _FIELDS.decode(text.lstrip().partition("\n")[0])
    except (msgspec.DecodeError, RecursionError):
        return False


def read_jsonl(file: SourceFile, text: str, corpus: Corpus) -> list[Document]:
    documents: list[Document] = []
    schema = corpus.schema
    known = set(_Record.__struct_fields__)
    for number, line in numbered_lines(text):
        if not line.strip():
            continue
        try:
            record, fields = _RECORD.decode(line), _FIELDS.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise file.error(number, f"Expected one JSON object with a “text”. {error}.") from error
        if unknown := fields.keys() - known:
            corpus.remark(file.name, number, f"Not read: the fields {', '.join(sorted(unknown))}.")
            known |= unknown
        if fault := _fault(record):
            raise file.error(number, fault)
        if record.schema:
            schema = merge_schemas(schema, record.schema)
        name = safe_name(record.name or "") or f"{safe_name(file.stem)}-{len(documents) + 1:05}"
        complete_for = None if record.complete_for is None else frozenset(record.complete_for)
        documents.append(Document(name, record.text, record.items, complete_for))
    corpus.schema = schema
    return documents


def _fault(record: _Record) -> str | None:
    items = record.items or ()
    if items and record.text_crc32 not in (None, zlib.crc32(record.text.encode())):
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
        if span.fragment_outside(len(record.text)):
            return f"{span.id} is reversed or outside the text of {len(record.text)} characters."
    return None


def write_jsonl(documents: Iterable[Document], schema: Schema) -> Iterator[bytes]:
    for index, document in enumerate(documents):
        known = document.complete_for
        record = _Record(
            format=1,
            name=document.name,
            text=document.text,
            text_crc32=zlib.crc32(document.text.encode()) if document.items else None,
            items=document.items,
            complete_for=None if known is None else sorted(known),
            schema=None if index else schema,
        )
        yield msgspec.json.encode(record) + b"\n"
