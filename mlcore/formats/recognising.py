"""Telling a file's format from what it holds, and handing it to that format's reader."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from posixpath import basename

from mlcore.documents import Document, Source
from mlcore.formats import (
    brat,
    conllu,
    doccano,
    iob,
    iob_layout,
    jsonl,
    label_studio,
    limits,
    records,
    semeval,
    tables,
)
from mlcore.formats.corpus import BadFilesError, Corpus
from mlcore.formats.sources import SourceFile, safe_name

_PLAIN_SUFFIXES = (".txt", ".text", ".md", ".markdown")
_KNOWN_SUFFIXES = (
    *_PLAIN_SUFFIXES,
    *jsonl.SUFFIXES,
    *iob.SUFFIXES,
    conllu.SUFFIX,
    *tables.SUFFIXES,
    ".json",
    ".xml",
)
_HEAD_BYTES = 2**16
_ABOUT_THE_CORPUS = re.compile(r"(?:readme|licen[cs]e|changelog)\.md", re.I)
_SHEET_ADVICE = "Save it as CSV to import it."
_ADVICE = {
    ".zip": "A zip inside a zip or a folder is not opened. Give it by itself.",
    ".json": "It does not start with a JSON object, or a list of them.",
    ".xlsx": _SHEET_ADVICE,
    ".xls": _SHEET_ADVICE,
    ".ods": _SHEET_ADVICE,
}

Found = tuple[str, list[Document]]
"""A format's name for people, and the documents that were read in it."""


@dataclass
class Recogniser:
    """SemEval's relations may be in any of the inputs, so its files wait here for the others."""

    corpus: Corpus
    column: str | None
    semeval_texts: list[semeval.TextFile] = field(default_factory=list)
    semeval_pairs: list[tuple[SourceFile, list[semeval.Pair]]] = field(default_factory=list)

    def read(self, file: SourceFile, annotation_files: Sequence[SourceFile], alone: bool) -> Found:
        if annotation_files:
            return "brat", [brat.read_document(file, _plain(file), annotation_files, self.corpus)]
        if not alone and _ABOUT_THE_CORPUS.fullmatch(basename(file.name)):
            return self._pass_over(file, "It is about the corpus, and was passed over.")
        if (head := _head(file)) is not None and (found := self._read_by_content(file, head)):
            return found
        advice = _ADVICE.get(file.suffix, "")
        return self._pass_over(file, f"It is in no known format, and was passed over. {advice}")

    def _read_by_content(self, file: SourceFile, head: str) -> Found | None:
        def whole() -> str:
            return head if file.size <= _HEAD_BYTES else file.text()

        if file.suffix in jsonl.SUFFIXES or records.looks_like_json(head):
            return self._read_json(file, whole())
        if semeval.looks_like_texts(head):
            self.semeval_texts.append(semeval.read_texts(file, whole()))
            return "", []
        if semeval.looks_like_relations(head):
            self.semeval_pairs.append((file, semeval.read_pairs(file, whole())))
            return "", []
        if semeval.looks_like_dev_list(head):
            return self._pass_over(file, "It only lists text ids, and was passed over.")
        layout = iob_layout.find_layout(head)
        is_iob = layout and iob_layout.is_convincing(layout)
        if conllu.looks_like(head) or (file.suffix == conllu.SUFFIX and not is_iob):
            return "CoNLL-U", conllu.read_conllu(file, whole(), self.corpus)
        if file.suffix in iob.SUFFIXES or is_iob:
            return "IOB", iob.read_iob(file, whole(), self.corpus)
        if file.suffix in tables.SUFFIXES or (
            file.suffix == ".txt" and tables.looks_like_tsv(head, self.column)
        ):
            return "CSV or TSV", tables.read_table(file, whole(), self.column, self.corpus)
        if file.suffix in _PLAIN_SUFFIXES:
            text = head if file.size <= _HEAD_BYTES else _plain(file)
            if not text or text.isspace():
                return self._pass_over(file, "It is empty, and was passed over.")
            return "plain text", [Document(safe_name(file.stem), text, source=Source(file.name))]
        return None

    def _read_json(self, file: SourceFile, text: str) -> Found:
        corpus = self.corpus
        if not text.strip():
            raise file.error(None, "It is empty.")
        found = records.json_records(file, text, corpus)
        if any(map(jsonl.is_own, found)):
            return "Glossator JSONL", jsonl.read_jsonl(found, corpus)
        if any(map(label_studio.is_task, found)):
            return "Label Studio JSON", label_studio.read_tasks(found, self.column, corpus)
        if doccano.is_export(found):
            return "doccano JSONL", doccano.read_examples(found, corpus)
        rows = []
        for record in found:
            with corpus.noting_errors():
                rows.append((record.line, record.values()))
        return "JSON texts", records.read_texts(file, rows, self.column, corpus)

    def _pass_over(self, file: SourceFile, message: str) -> Found:
        self.corpus.remark(file.name, None, message.strip())
        return "", []


def _head(file: SourceFile) -> str | None:
    """Being unreadable is an error only where the extension promises a known format."""
    if file.suffix in _KNOWN_SUFFIXES:
        return file.text(_HEAD_BYTES)
    with suppress(BadFilesError):
        return file.text(_HEAD_BYTES)
    return None


def _plain(file: SourceFile) -> str:
    # No encoding takes over four bytes for a character, so this needs no decoding.
    if file.size > 4 * (limits.MAX_DOCUMENT_LENGTH + 1):
        raise file.error(None, limits.too_long())
    return file.text()
