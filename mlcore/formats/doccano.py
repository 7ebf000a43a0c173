"""doccano's JSONL, from sequence labelling projects with or without relations."""

from collections.abc import Sequence

import msgspec

from mlcore.annotations import Fragment, Item, Relation, Span
from mlcore.documents import Document
from mlcore.formats.corpus import Corpus
from mlcore.formats.offsets import from_utf16
from mlcore.formats.records import Record, note_metadata, take_name
from mlcore.wording import counted

_SPAN_FIELDS = ("entities", "label", "labels")


class _Entity(msgspec.Struct):
    label: str
    start_offset: int
    end_offset: int
    id: int | str | None = None


class _Relation(msgspec.Struct):
    from_id: int | str
    to_id: int | str
    type: str


_Spans = list[tuple[int, int, str] | _Entity]


class _Example(msgspec.Struct):
    """Releases before 1.6 call the text `data`, and the spans `labels`."""

    id: object = None
    text: str | None = None
    data: object = None
    entities: _Spans = []
    label: _Spans = []
    labels: _Spans = []
    relations: list[_Relation] | None = None


def is_export(records: Sequence[Record]) -> bool:
    """It has spans or, as the file of a member who marked nothing, only empty lists of them."""
    lists = [
        bytes(record.fields[name])[1:].lstrip()
        for record in records
        if record.starts("text", b'"') or record.starts("data", b'"')
        for name in _SPAN_FIELDS
        if record.starts(name, b"[")
    ]
    if set(lists) == {b"]"}:
        return "Comments" in records[0].fields
    return any(spans.startswith(b"[") or b'"start_offset"' in spans for spans in lists)


def read_examples(records: Sequence[Record], corpus: Corpus) -> list[Document]:
    documents = []
    for number, record in enumerate(records, 1):
        with corpus.noting_errors():
            documents.append(_document(record, number, corpus))
    file = records[0].file
    if blank := sum(document.items is None for document in documents):
        corpus.remark(
            file.name,
            None,
            f"Taken as unannotated: {counted(blank, 'text')} with no labels. "
            "doccano does not export whether anyone read them.",
        )
    note_metadata(file, (name for d in documents for name in d.meta), corpus)
    return documents


def _document(record: Record, number: int, corpus: Corpus) -> Document:
    example = record.decoded(_Example)
    text_field = "data" if example.text is None else "text"
    if not isinstance(text := getattr(example, text_field), str):
        raise record.error("It has no “text”.")
    entities = [
        _Entity(found[2], *found[:2]) if isinstance(found, tuple) else found
        for found in (*example.entities, *example.label, *example.labels)
    ]
    fragments = _fragments(record, text, entities, corpus)
    items: list[Item] = []
    ids = {}
    for entity, fragment in zip(entities, fragments, strict=True):
        if entity.id is not None and entity.id in ids:
            raise record.error(f"Two entities have the id {entity.id}.")
        ids[entity.id] = key = f"T{len(items) + 1}"
        kind = corpus.type_name(entity.label, record.file.name, record.line)
        items.append(Span(id=key, type=kind, origin="imported", fragments=(fragment,)))
    for count, link in enumerate(example.relations or (), 1):
        if missing := [end for end in (link.from_id, link.to_id) if end not in ids]:
            raise record.error(f"A relation points to the entity {missing[0]}, which is not there.")
        kind = corpus.type_name(link.type, record.file.name, record.line)
        source, target = ids[link.from_id], ids[link.to_id]
        items.append(
            Relation(id=f"R{count}", type=kind, origin="imported", source=source, target=target)
        )
    meta = record.values(without=(text_field, "id", "relations", *_SPAN_FIELDS))
    if meta.get("Comments") == []:
        del meta["Comments"]
    # The file is named after a member, and each member's file has the same examples.
    name = take_name(meta, "doccano" if example.id else record.file.stem, example.id, number)
    return Document(
        name,
        text,
        tuple(items) or None,
        spans_only=bool(items) and example.relations is None,
        meta=meta,
        source=record.source,
    )


def _fragments(
    record: Record, text: str, entities: Sequence[_Entity], corpus: Corpus
) -> list[Fragment]:
    """doccano's editor counts UTF-16 units, but it keeps whatever offsets a script gave it."""
    given = [(entity.start_offset, entity.end_offset) for entity in entities]
    moved = from_utf16(text, given)
    if moved != given and _on_words(text, given) and not (moved and _on_words(text, moved)):
        message = "Its offsets fit whole words only as code points, and were read so."
        corpus.remark(record.file.name, record.line, message)
        return given
    if moved is None or not all(0 <= start < end <= len(text) for start, end in moved):
        raise record.error("A span is empty, reversed, outside the text or inside a character.")
    return moved


def _on_words(text: str, fragments: Sequence[Fragment]) -> bool:
    def inside_word(at: int) -> bool:
        return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()

    return all(
        0 <= start < end <= len(text)
        and not (text[start].isspace() or text[end - 1].isspace())
        and not (inside_word(start) or inside_word(end))
        for start, end in fragments
    )
