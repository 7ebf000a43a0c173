"""IOB and its kin: one token on each line, with a tag that says where in a span it stands."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import regex

from mlcore.annotations import Fragment, Span
from mlcore.documents import Document, Source
from mlcore.formats.corpus import BadFilesError, Corpus, Problem
from mlcore.formats.iob_layout import (
    BARE_MARKER,
    MARKER,
    MOST_HEADING_LINES,
    TAG,
    Cells,
    Layout,
    find_layout,
    token_lines,
    with_prefix,
)
from mlcore.formats.layers import Run, flattened, runs_of
from mlcore.formats.losses import Losses
from mlcore.formats.sources import SourceFile, safe_name

SUFFIXES = (".iob", ".iob1", ".iob2", ".bio", ".bioes", ".bilou", ".conll")

_EXPECTED = "a token and then a tag such as O or B-Type"
_MOST_ERRORS = 100
_BARE_TYPE = "Entity"
# A line with this is a token whose tag is faulty, and no heading.
_FAULTY_TAG = re.compile(r"[\s,;|][BIESLU](?:[-_]|$)")
_TOKEN = regex.compile(r"\d+(?:[.,]\d+)+|\w+|(?=[^\s\x1c-\x1f])\X")
_GIVEN_TOKEN = regex.compile(r"[^\s\x1c-\x1f](?:[^ \t\r\n]*[^\s\x1c-\x1f])?")
_ABBREVIATIONS = {"al", "ca", "cf", "eq", "eqs", "fig", "figs", "ref", "refs", "vs"}

Tagged = tuple[int, int, str]


def read_iob(
    file: SourceFile, text: str, corpus: Corpus, layout: Layout | None = None
) -> list[Document]:
    if (layout := layout or find_layout(text)) is None:
        raise file.error(None, f"It has no line with {_EXPECTED}.")
    if layout.bare_types is not None:
        message = "Its tags have no B- or I-, so neighbours of one type were read as one span."
        corpus.remark(file.name, None, message)
    reader = _Reader(file, layout, corpus)
    lines = list(token_lines(text))
    # The bare word is also a token, so it starts documents only where nothing else does.
    marker = MARKER if any(MARKER.match(line) for _, line in lines) else BARE_MARKER
    for number, line in lines:
        if marker.match(line):
            reader.drafts.append(_Draft(number, len(layout.tags)))
        else:
            reader.read_line(number, line)
    drafts = reader.finish()
    layers = _layers_to_read(drafts, layout, file, corpus)
    named = zip(names_in(file, len(drafts)), drafts, strict=True)
    return [draft.document(name, layers, file) for name, draft in named]


def names_in(file: SourceFile, documents: int) -> list[str]:
    stem = safe_name(file.stem)
    return [stem] if documents == 1 else [f"{stem}-{n:05}" for n in range(1, documents + 1)]


class _Draft:
    """A document that is growing token by token, with a layer of spans for each column of tags."""

    def __init__(self, line: int, layers: int) -> None:
        self.line = line
        self.pieces: list[str] = []
        self.length = 0
        self.separator = ""
        self.layers: list[list[Tagged]] = [[] for _ in range(layers)]
        self.open: dict[int, str] = {}

    def end_sentence(self) -> None:
        self.separator = "\n" if self.pieces else ""
        self.open = {}

    def continued_by(self, tags: Sequence[tuple[int, str, str]]) -> dict[int, str]:
        return {i: name for i, at, name in tags if at in "IMEL" and self.open.get(i) == name}

    def add(self, token: str, tags: Sequence[tuple[int, str, str]]) -> None:
        """`tags` has the layer, position and type of each tag but O."""
        continued = self.continued_by(tags)
        if not token:
            # Tokenizers such as spaCy's make a token of extra white space.
            self.open = {i: continued[i] for i, at, _ in tags if at in "IM" and i in continued}
            return
        start = self.length + len(self.separator)
        self.pieces += (self.separator, token)
        self.length, self.separator = start + len(token), " "
        for i, _, name in tags:
            first = self.layers[i].pop()[0] if i in continued else start
            self.layers[i].append((first, self.length, name))
        self.open = {i: name for i, at, name in tags if at in "BIM"}

    def document(self, name: str, layers: Sequence[int], file: SourceFile) -> Document:
        found = sorted({span for i in layers for span in self.layers[i]})
        spans = tuple(
            Span(id=f"T{number}", type=kind, origin="imported", fragments=((start, end),))
            for number, (start, end, kind) in enumerate(found, 1)
        )
        text, source = "".join(self.pieces) + "\n", Source(file.name, self.line)
        return Document(name, text, spans, spans_only=True, tokenised=True, source=source)


class _Reader:
    def __init__(self, file: SourceFile, layout: Layout, corpus: Corpus) -> None:
        self.file, self.layout, self.corpus = file, layout, corpus
        self.drafts = [_Draft(1, len(layout.tags))]
        self.errors: list[Problem] = []
        self.tags: dict[str, tuple[str, str]] = {}
        self.ids: dict[int, str] = {}
        self.first_bare: int | None = None
        self.joined = self.after_gap = False

    def read_line(self, number: int, line: str) -> None:
        cells = self.layout.cells(line)
        if self.layout.bare_types is not None and self._may_be_tagged(line, cells):
            cells = with_prefix(cells, self.layout.bare_types)
        if not cells:
            self.after_gap = True
        elif row := self.layout.row(line, cells):
            token, tags = row
            if " " in token and not self.joined:
                self.joined = True
                message = f"The token “{token[:40]}” holds a space, so an IOB export splits it."
                self.corpus.remark(self.file.name, number, message)
            self._follow_numbering(number, cells)
            marks = [(i, *self._tag(tag, number)) for i, tag in enumerate(tags) if tag not in "Oo"]
            if self.after_gap:
                self._close_gap(marks)
            self.drafts[-1].add(token, marks)
        elif line.lstrip().startswith("#") or tuple(map(str.strip, cells)) == self.layout.header:
            return
        elif self._may_be_heading(number, line):
            message = "This line has no tag, and was taken for a heading."
            self.corpus.remark(self.file.name, number, message)
        else:
            message = f"Expected {_EXPECTED}, not “{line.strip()[:60]}”."
            self.errors.append(Problem(self.file.name, number, message))
            if len(self.errors) == _MOST_ERRORS:
                raise BadFilesError(*self.errors)

    def _close_gap(self, marks: Sequence[tuple[int, str, str]]) -> None:
        """A blank line ends a sentence, unless the sentence's id and a span both go on past it."""
        self.after_gap, draft = False, self.drafts[-1]
        if self.layout.sentence is None or not draft.continued_by(marks):
            draft.end_sentence()

    def _may_be_tagged(self, line: str, cells: Cells) -> bool:
        """A word of a title, a comment or a header would pass for a bare type."""
        layout = self.layout
        is_comment = layout.separator == " " and line.startswith("# ")
        is_header = tuple(map(str.strip, cells)) == layout.header
        return 1 < len(cells) <= layout.width and not (is_comment or is_header)

    def _may_be_heading(self, number: int, line: str) -> bool:
        at_start = len(self.drafts) == 1 and not self.drafts[0].pieces
        return at_start and number <= MOST_HEADING_LINES and not _FAULTY_TAG.search(line)

    def _tag(self, tag: str, number: int) -> tuple[str, str]:
        if tag not in self.tags:
            parts = TAG.fullmatch(tag)
            assert parts, "the layout has checked it"
            if parts[1]:
                self.first_bare = self.first_bare or number
                self.tags[tag] = parts[1], _BARE_TYPE
            else:
                name = self.corpus.type_name(parts[3], self.file.name, number)
                self.tags[tag] = parts[2].upper(), name
        return self.tags[tag]

    def _follow_numbering(self, number: int, cells: Cells) -> None:
        """Files with a column of ids often have no blank lines."""
        layout = self.layout
        for column in (layout.document, layout.sentence, layout.counter):
            if column is None or column >= len(cells) or not (value := cells[column].strip()):
                continue
            before, self.ids[column] = self.ids.get(column, value), value
            if value == before:
                continue
            if column == layout.document:
                self.drafts.append(_Draft(number, len(layout.tags)))
            elif (
                column == layout.sentence
                or value == "0"
                or (value == "1" and before[0] != "0" and "-" not in before)
            ):
                self.drafts[-1].end_sentence()

    def finish(self) -> list[_Draft]:
        if self.first_bare and any(len(tag) > 1 for tag in self.tags):
            message = "This tag has no type, though others have one."
            self.errors.append(Problem(self.file.name, self.first_bare, message))
        if self.errors:
            raise BadFilesError(*self.errors)
        if self.first_bare:
            message = f"The tags name no type, so the spans are of type {_BARE_TYPE}."
            self.corpus.remark(self.file.name, self.first_bare, message)
        if drafts := [draft for draft in self.drafts if draft.pieces]:
            return drafts
        raise self.file.error(None, f"It has no line with {_EXPECTED}.")


def _layers_to_read(
    drafts: Sequence[_Draft], layout: Layout, file: SourceFile, corpus: Corpus
) -> list[int]:
    """Columns of tags add up, as nested spans do, unless one is another's second opinion."""
    layers = list(range(len(layout.tags)))
    spans = [{(n, *s) for n, draft in enumerate(drafts) for s in draft.layers[i]} for i in layers]
    for a, b in combinations([i for i in layers if spans[i]], 2):
        if a in layers and 4 * len(spans[a] & spans[b]) >= min(len(spans[a]), len(spans[b])):
            layers.remove(a)
            first, second = layout.tags[a] + 1, layout.tags[b] + 1
            message = f"Columns {first} and {second} tag the same spans, so {first} was not read."
            corpus.remark(file.name, None, message)
    return layers


def write_iob(
    document: Document, losses: Losses, *, bioes: bool = False, columns: Sequence[str] = ()
) -> str:
    """With `columns`, each of those types has a column of tags to itself."""
    text, layers = document.text, _layers(document, columns, losses)
    edges = sorted({0, len(text), *(edge for runs in layers for run in runs for edge in run[:2])})
    pattern = _GIVEN_TOKEN if document.tokenised else _TOKEN
    tokens = [token.span() for cut in pairwise(edges) for token in pattern.finditer(text, *cut)]
    starts = [start for start, _ in tokens]
    rows = zip(*(_tags(runs, starts, bioes) for runs in layers), strict=True)
    lines = ["-DOCSTART-" + "\tO" * len(layers), ""]
    for i, (token, tags) in enumerate(zip(tokens, rows, strict=True)):
        starts_sentence = i and _starts_sentence(document, tokens[max(i - 2, 0) : i], token)
        if starts_sentence and not any(tag[0] in "IE" for tag in tags):
            lines.append("")
        lines.append("\t".join((text[token[0] : token[1]], *tags)))
    return "\n".join(lines) + ("\n\n" if tokens else "\n")


def _layers(document: Document, columns: Sequence[str], losses: Losses) -> list[list[Run]]:
    groups: dict[str, list[Run]] = {name: [] for name in columns or [""]}
    for run in runs_of(document, losses):
        groups[run.span.type if columns else ""].append(run)
    what = "spans that overlap one of their type" if columns else "nested or overlapping spans"
    layers = []
    for kept, hidden in map(flattened, groups.values()):
        layers.append(kept)
        for run in hidden:
            losses.add_span(what, document, run.span)
    losses.add_attached(document, (i for i in document.items or () if not isinstance(i, Span)))
    losses.add_metadata(document)
    return layers


def _tags(runs: Sequence[Run], starts: Sequence[int], bioes: bool) -> Iterator[str]:
    tags = ["O"] * len(starts)
    for start, end, span in runs:
        first, stop = bisect_left(starts, start), bisect_left(starts, end)
        positions = "B" + "I" * (stop - first - 1)
        if bioes:
            positions = positions[:-1] + "E" if len(positions) > 1 else "S"
        tags[first:stop] = (f"{position}-{span.type}" for position in positions)
    return iter(tags)


def _starts_sentence(document: Document, previous: Sequence[Fragment], token: Fragment) -> bool:
    text = document.text
    gap = text[previous[-1][1] : token[0]]
    if "\n" in gap or "\r" in gap:
        return True
    if document.tokenised:
        return False
    stop = text[previous[-1][0]]
    if stop in "。！？":
        return True
    if stop not in ".!?" or not gap or not text[token[0]].isupper():
        return False
    word = text[previous[0][0] : previous[0][1]]
    return word.lower() not in _ABBREVIATIONS and not (len(word) == 1 and word.islower())
