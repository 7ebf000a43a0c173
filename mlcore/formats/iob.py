"""IOB: one token on each line, with its tag in the last column."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import regex

from mlcore.annotations import (
    MAX_NAME_LENGTH,
    Equivalence,
    Event,
    Fragment,
    Item,
    Relation,
    Span,
    spans_of,
)
from mlcore.documents import Document
from mlcore.formats.corpus import Corpus, Losses
from mlcore.formats.sources import SourceFile, numbered_lines, safe_name

SUFFIXES = (".iob", ".iob1", ".iob2", ".bio", ".bioes", ".bilou", ".conll")

_TAG = rf"O|([BIESLU])[-_]([^\s:\x00]{{1,{MAX_NAME_LENGTH}}})"
# A line with this is a token whose tag is faulty, and no heading.
_FAULTY_TAG = re.compile(r"\s[BIESLU](?:[-_]|$)")
_NUMBERED = re.compile(r"([0-9]{1,9})[ \t]+(?=\S+\s+\S)")
_ROW = re.compile(rf"(?:([^\t]+)\t(?:[^\t]*\t)*|(\S+) +(?:\S+ +){{0,4}}) *(?:{_TAG})", re.I)
# Tokenizers such as spaCy's make a token of extra white space.
_BLANK_TOKEN = re.compile(rf"\s+(?:{_TAG})\s*")
_DOCUMENT_START = re.compile(r"[-=<#\s]*DOC[-_]?START\b", re.I)
_TOKEN = regex.compile(r"\d+(?:[.,]\d+)+|\w+|(?=[^\s\x1c-\x1f])\X")
_ABBREVIATIONS = {"al", "ca", "cf", "eq", "eqs", "fig", "figs", "ref", "refs", "vs"}


def looks_like_iob(text: str) -> bool:
    lines = (line.strip() for _, line in numbered_lines(text[:20_000]))
    sample = list(islice(filter(_is_token_line, lines), 200))
    rows = [line for line in sample if _ROW.fullmatch(line)]
    # A line or two of prose can end like a tag, as in "type O" or "B-cells".
    sure = len(rows) >= 3 or any("\t" in row for row in rows)
    return sure and len(rows) >= 0.7 * len(sample)


def _is_token_line(line: str) -> bool:
    is_comment = line.startswith("#") and not _ROW.fullmatch(line)
    return bool(line) and not is_comment and not _DOCUMENT_START.match(line)


def _has_token_numbers(text: str) -> bool:
    """Whether the first column counts the tokens of each sentence, as in CoNLL-U."""
    rows = filter(_ROW.fullmatch, (line.strip() for _, line in numbered_lines(text[:20_000])))
    matches = [_NUMBERED.match(row) for row in islice(rows, 200)]
    numbers = [int(match[1]) for match in matches if match]
    counts = all(second in (0, 1, first + 1) for first, second in pairwise(numbers))
    return len(numbers) == len(matches) > 1 and counts


def read_iob(file: SourceFile, text: str, corpus: Corpus) -> list[Document]:
    drafts = [_Draft()]
    numbered = _has_token_numbers(text)
    for number, line in numbered_lines(text):
        if _BLANK_TOKEN.fullmatch(line):
            continue
        line = line.strip()
        if numbered and (count := _NUMBERED.match(line)):
            line = line[count.end() :]
        if _DOCUMENT_START.match(line):
            drafts.append(_Draft())
        elif not line:
            drafts[-1].end_sentence()
        elif row := _ROW.fullmatch(line):
            drafts[-1].add((row[1] or row[2]).strip(), (row[3] or "O").upper(), row[4])
        elif not _is_token_line(line):
            continue
        elif (
            len(drafts) == 1
            and not drafts[0].pieces
            and number <= 5
            and not _FAULTY_TAG.search(line)
        ):
            corpus.remark(file.name, number, "This line has no tag, and was taken for a heading.")
        else:
            message = f"Expected a token and then a tag such as O or B-Type, not “{line[:60]}”."
            raise file.error(number, message)
    drafts = [draft for draft in drafts if draft.pieces]
    if not drafts:
        raise file.error(None, "It has no line with a token and then a tag such as O or B-Type.")
    stem = safe_name(file.stem)
    if len(drafts) == 1:
        return [drafts[0].document(stem)]
    return [draft.document(f"{stem}-{i:05}") for i, draft in enumerate(drafts, 1)]


class _Draft:
    """A document that is growing token by token."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.separator = ""
        self.spans: list[tuple[str, int, int]] = []
        self.open_type: str | None = None

    def end_sentence(self) -> None:
        self.separator = "\n" if self.pieces else ""
        self.open_type = None

    def add(self, token: str, position: str, name: str | None) -> None:
        start = self.length + len(self.separator)
        self.pieces += (self.separator, token)
        self.length, self.separator = start + len(token), " "
        if name:
            if position in "IEL" and name == self.open_type:
                start = self.spans.pop()[1]
            self.spans.append((name, start, self.length))
        self.open_type = name if position in "BI" else None

    def document(self, name: str) -> Document:
        spans = (
            Span(id=f"T{number}", type=kind, origin="imported", fragments=((start, end),))
            for number, (kind, start, end) in enumerate(self.spans, 1)
        )
        return Document(name, "".join(self.pieces) + "\n", tuple(spans), spans_only=True)


def write_iob(document: Document, losses: Losses) -> str:
    text = document.text
    spans = _flat_spans(document.items or (), text, losses)
    lines = ["-DOCSTART-\tO", ""]
    previous: list[Fragment] = []
    for token, tag in _tagged_tokens(text, spans):
        if previous and not tag.startswith("I") and _starts_sentence(text, previous, token):
            lines.append("")
        lines.append(f"{text[token[0] : token[1]]}\t{tag}")
        previous = [*previous[-1:], token]
    return "\n".join(lines) + ("\n\n" if previous else "\n")


def _flat_spans(items: Sequence[Item], text: str, losses: Losses) -> list[tuple[int, int, str]]:
    """Of spans that overlap, the longest is kept."""
    for item in items:
        if isinstance(item, Relation | Equivalence | Event):
            losses["events" if isinstance(item, Event) else "relations"] += 1
        elif not isinstance(item, Span):
            losses["attributes, references and notes"] += 1
    covered = bytearray(len(text))
    kept = []
    for span in sorted(spans_of(items), key=lambda span: (span.start - span.end, span.start)):
        start, end = span.start, span.end
        if any(text[a:b].strip() for (_, a), (b, _) in pairwise(sorted(span.fragments))):
            losses["discontinuous spans"] += 1
        elif not text[start:end].strip():
            losses["spans of only white space"] += 1
        elif covered.find(1, start, end) >= 0:
            losses["nested or overlapping spans"] += 1
        else:
            covered[start:end] = b"\x01" * (end - start)
            kept.append((start, end, span.type))
    return sorted(kept)


def _tagged_tokens(
    text: str, spans: Sequence[tuple[int, int, str]]
) -> Iterator[tuple[Fragment, str]]:
    done = 0
    for start, end, name in (*spans, (len(text), len(text), "")):
        for token in _TOKEN.finditer(text, done, start):
            yield token.span(), "O"
        for index, token in enumerate(_TOKEN.finditer(text, start, end)):
            yield token.span(), f"{'I' if index else 'B'}-{name}"
        done = end


def _starts_sentence(text: str, previous: Sequence[Fragment], token: Fragment) -> bool:
    gap = text[previous[-1][1] : token[0]]
    if "\n" in gap or "\r" in gap:
        return True
    stop = text[previous[-1][0]]
    if stop in "。！？":
        return True
    if stop not in ".!?" or not gap or not text[token[0]].isupper():
        return False
    word = text[previous[0][0] : previous[0][1]]
    return word.lower() not in _ABBREVIATIONS and not (len(word) == 1 and word.islower())
