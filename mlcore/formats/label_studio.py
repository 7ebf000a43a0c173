"""Label Studio's JSON and JSON-MIN exports of text projects."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from mlcore.annotations import Attribute, Item, Note, Relation, Span, free_ids
from mlcore.documents import Document
from mlcore.formats import offsets
from mlcore.formats.corpus import Corpus
from mlcore.formats.records import Record, note_metadata, take_name, text_column
from mlcore.schema import RelationType, Schema
from mlcore.schema_growth import merge_schemas

_NO_LABEL = {"span": "Entity", "relation": "Related"}
_ADDRESS = re.compile(r"(?:[a-z0-9-]+://|/data/(?:upload|local-files)/)\S+")
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")


class _Region(msgspec.Struct):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Remarks(msgspec.Struct):
    text: list[str] = []


class _Result(msgspec.Struct):
    """A region, something said of the region with the same id or of the task, or a relation."""

    type: str
    id: str | int | None = None
    from_name: str = ""
    value: dict[str, Any] = {}
    meta: _Remarks | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[str] | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(msgspec.Struct):
    data: dict[str, Any]
    id: object = None
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    predictions: list[object] = []
    drafts: list[object] = []
    meta: dict[str, Any] | None = None

    def submitted(self) -> list[_Annotation]:
        kept = (a for a in (*self.annotations, *self.completions) if not a.was_cancelled)
        return sorted(kept, key=lambda annotation: not annotation.ground_truth)


def is_task(record: Record) -> bool:
    return (record.starts("data", b"{") and "text" not in record.fields) or _is_minimal(record)


def _is_minimal(record: Record) -> bool:
    return "annotation_id" in record.fields and "annotator" in record.fields


def read_tasks(records: Sequence[Record], wanted: str | None, corpus: Corpus) -> list[Document]:
    file, tasks = records[0].file, []
    for record in records:
        with corpus.noting_errors():
            tasks.append(
                (record, _minimal(record) if _is_minimal(record) else record.decoded(_Task))
            )
    if (column := text_column(file, [task.data for _, task in tasks], wanted, corpus)) is None:
        return []
    reader = _Reader(corpus, column, _symmetric_labels([task for _, task in tasks]))
    documents: list[Document] = []
    for number, (record, task) in enumerate(tasks, 1):
        with corpus.noting_errors():
            documents += reader.documents(record, task, number)
    corpus.schema = merge_schemas(corpus.schema, Schema(relations=tuple(reader.types.values())))
    if unread := "; ".join(f"{what}: {count:,}" for what, count in (+reader.unread).items()):
        corpus.remark(file.name, None, f"Not read: {unread}.")
    if _is_minimal(records[0]):
        message = "JSON-MIN holds no relations. To bring them, export as JSON."
        corpus.remark(file.name, None, message)
    note_metadata(file, (name for d in documents for name in d.meta), corpus)
    return documents


def _minimal(record: Record) -> _Task:
    """JSON-MIN has one annotation in each object, with its regions among the task's data."""
    values = record.values()
    data, results = {}, []
    for name, value in values.items():
        regions = value if isinstance(value, list) else []
        if regions and all(isinstance(region, dict) and "labels" in region for region in regions):
            results += [_Result("labels", from_name=name, value=region) for region in regions]
        elif name not in _BOOKKEEPING:
            data[name] = value
    return _Task(data, values.get("id"), [_Annotation(results)] if values["annotation_id"] else [])


def _symmetric_labels(tasks: Sequence[_Task]) -> set[str]:
    """The labels of relations that are always drawn both ways."""
    results = (r for task in tasks for a in task.submitted() for r in a.result)
    uses = {(label, r.direction) for r in results if r.type == "relation" for label in _labels(r)}
    return {label for label, _ in uses} - {label for label, way in uses if way != "bi"}


def _is_in_text(region: dict[str, Any]) -> bool:
    """A region in HTML starts at a node, and one in a recording at a time, with no quote."""
    return "startOffset" not in region and ("text" in region or type(region.get("start")) is int)


def _labels(relation: _Result) -> list[str]:
    return relation.labels or [_NO_LABEL["relation"]]


@dataclass
class _Reader:
    corpus: Corpus
    column: str
    symmetric: set[str]
    types: dict[str, RelationType] = field(default_factory=dict)
    unread: Counter[str] = field(default_factory=Counter)

    def documents(self, record: Record, task: _Task, number: int) -> list[Document]:
        """One for each annotation of the task, so that no annotator's work is dropped."""
        if not isinstance(text := task.data.get(self.column), str):
            raise record.error(f"The task has no text in “{self.column}”.")
        if _ADDRESS.fullmatch(text):
            advice = f"Put the text itself in “{self.column}”."
            raise record.error(f"The task has only the address of its text, {text[:80]}. {advice}")
        meta = (task.meta or {}) | {k: v for k, v in task.data.items() if k != self.column}
        # The file is named after the time of the export, which a later one does not share.
        name = take_name(meta, "task" if task.id else record.file.stem, task.id, number)
        self.unread.update(predictions=len(task.predictions), drafts=len(task.drafts))
        drafts = [_Draft(self, record, text, a.result) for a in task.submitted()]
        return [
            Document(
                name,
                text,
                draft.items(),
                spans_only=_is_minimal(record),
                meta=meta | draft.answers,
                source=record.source,
            )
            for draft in drafts
        ] or [Document(name, text, meta=meta, source=record.source)]


class _Draft:
    """One annotation. `answers` are what it says of the whole task."""

    def __init__(self, reader: _Reader, record: Record, text: str, results: list[_Result]) -> None:
        self.reader, self.record, self.text = reader, record, text
        self.ids = {prefix: free_ids(prefix, ()) for prefix in "TRA#"}
        self.spans: list[Span] = []
        self.others: list[Item] = []
        self.quotes: dict[str, list[str]] = {}
        self.regions: dict[object, str | None] = {}
        self.answers: dict[str, Any] = {}
        for result in sorted(results, key=lambda r: (r.type == "relation", r.type != "labels")):
            if result.type == "relation":
                self.others += self._relations(result)
            elif result.type == "labels" and _is_in_text(result.value):
                self._add_region(result)
            else:
                self._add_answer(result)

    def items(self) -> tuple[Item, ...]:
        spans, remark, faults = offsets.settled(self.spans, self.quotes, self.text)
        if faults:
            raise self.record.error(faults[0][1])
        if remark:
            self.reader.corpus.remark(self.record.file.name, self.record.line, remark[1])
        return (*spans, *self.others)

    def _name(self, label: str) -> str:
        return self.reader.corpus.type_name(label, self.record.file.name, self.record.line)

    def _add_region(self, result: _Result) -> None:
        try:
            region = msgspec.convert(result.value, _Region, strict=False)
        except msgspec.ValidationError as error:
            raise self.record.error(f"A region is faulty. {error}.") from error
        start, end, quoted = region.start, region.end, region.text
        for label in region.labels or [_NO_LABEL["span"]]:
            key, kind = next(self.ids["T"]), self._name(label)
            self.spans.append(Span(id=key, type=kind, origin="imported", fragments=((start, end),)))
            # The editor writes a line break in a quote as a backslash and an n.
            self.quotes[key] = [quoted, quoted.replace("\\n", "\n")] if quoted else []
            if result.id is not None:
                self.regions.setdefault(result.id, key)
        for note in result.meta.text if result.meta else ():
            self._add_note(self.regions.get(result.id) or key, note)

    def _add_note(self, target: str, text: str) -> None:
        key = next(self.ids["#"])
        note = Note(id=key, type="AnnotatorNotes", origin="imported", target=target, text=text)
        self.others.append(note)

    def _add_answer(self, result: _Result) -> None:
        answer = result.value.get("text" if result.type == "textarea" else result.type)
        if not (target := self.regions.get(result.id)):
            if answer is None or result.type.endswith("labels") or "start" in result.value:
                self.regions[result.id] = None
                self.reader.unread[f"results of type {result.type[:40]}"] += 1
            else:
                self.answers[result.from_name or result.type] = answer
            return
        for part in answer if isinstance(answer, list) else [answer]:
            value = "/".join(map(str, part)) if isinstance(part, list) else str(part)
            if result.type == "textarea":
                self._add_note(target, value)
            else:
                key, kind = next(self.ids["A"]), self._name(result.from_name or result.type)
                self.others.append(
                    Attribute(id=key, type=kind, origin="imported", target=target, value=value)
                )

    def _relations(self, result: _Result) -> Iterator[Relation]:
        if missing := [end for end in (result.from_id, result.to_id) if end not in self.regions]:
            raise self.record.error(f"A relation points to {missing[0]}, which is no region.")
        first, second = self.regions[result.from_id], self.regions[result.to_id]
        if not (first and second):
            self.reader.unread["relations of those"] += 1
            return
        for label in _labels(result):
            kind = self._name(label)
            pairs = [(second, first)] if result.direction == "left" else [(first, second)]
            if label in self.reader.symmetric:
                self.reader.types[kind] = RelationType(name=kind, symmetric=True)
            elif result.direction == "bi":
                pairs.append((second, first))
            for source, target in pairs:
                key = next(self.ids["R"])
                yield Relation(id=key, type=kind, origin="imported", source=source, target=target)
