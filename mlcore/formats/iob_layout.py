"""Finding how an IOB file is laid out: its separator, and which columns hold what."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise

from mlcore.formats import limits
from mlcore.formats.sources import numbered_lines

TAG = re.compile(r"[Oo]|([BIESLUM])|([BIESLUMbieslu])[-_](\S.*)")
MARKER = re.compile(r"""["\s]*(?:[-=<#]+\s*DOC[-_]?START\b|#\s*newdoc\b)""", re.I)
BARE_MARKER = re.compile(r"\s*DOC[-_]?START\b", re.I)
MOST_HEADING_LINES = 5

_SEPARATORS = ("\t", " ", ",", ";", "|")
_SPACES = re.compile(r"[ \t]+")
_LINE_WITH_QUOTE = re.compile(r'(?<![^\r\n])(?!#)[^"\r\n]*"[^\r\n]*')
_SEVERAL_CELLS = re.compile(r".*\w[,;\t]\s*[^\W\d].*")
_SAMPLE_CHARACTERS = 40_000
_TOKEN_HEADS = ("token", "tokens", "word", "words", "form", "text")
_BARE_TYPE = re.compile(r"[^\W\d_][\w./\u0300-\u036f-]*[\w\u0300-\u036f]")
_LEAST_SHARE_OUTSIDE = 0.25
_PLACE = re.compile(r"(?:(?:sent(?:ence)?|s)\W{0,2})?([0-9]{1,9})(?:[-.][0-9]+)?", re.I)
_DOCUMENT_ID = re.compile(r"(?:doc|file).*|.*\.txt", re.I)
_JOINED_TAG = re.compile(r"\S+([|/])(?:O|([BIESLU]-[^\s|/]+|[A-Z][A-Z_]+))")
_PHRASE_TAG = re.compile(r"O|[BIES]-(?:NP|VP|PP|ADVP|ADJP|SBAR|PRT|CONJP|INTJ|LST|UCP)")

Cells = list[str]


@dataclass(frozen=True)
class Layout:
    """Columns count from 0. `counter` numbers tokens; `sentence` and `document` hold their ids.

    `bare_types` is a column with tags such as PER, which say nothing of a span's start.
    `fit` is the share of lines that fit it, and `evidence` their number less that of titles.
    """

    separator: str
    quoted: bool = False
    width: int = 0
    token: int = 0
    tags: tuple[int, ...] = ()
    counter: int | None = None
    sentence: int | None = None
    document: int | None = None
    header: tuple[str, ...] = ()
    bare_types: int | None = None
    evidence: int = 0
    fit: float = 0

    def cells(self, line: str) -> Cells:
        if self.separator == " ":
            cells = _SPACES.split(line.strip(" \t"))
        elif self.quoted and '"' in line and (unquoted := _unquoted(line, self.separator)):
            cells = unquoted
        else:
            cells = line.split(self.separator)
        while cells and not cells[-1].strip():
            cells.pop()
        return cells

    def row(self, line: str, cells: Cells) -> tuple[str, Cells] | None:
        """A line's token and tags. Its token or its type may itself hold the separator."""
        extra, last = len(cells) - self.width, self.tags[-1]
        if extra and line.lstrip().startswith("#"):
            return None
        if extra == -1 and self.separator == " " and line[0].isspace():
            return self._row("", ["", *cells], 0)
        if extra < 0 and last >= len(cells) > self.token + 1 and len(self.tags) == 1:
            return self._row(cells[self.token], cells, extra)
        if extra > 0 and self.tags[0] > self.token:
            token = self.separator.join(cells[self.token : self.token + extra + 1])
            if found := self._row(token, cells, extra):
                return found
        if extra > 0 and self.separator == " " and last == self.width - 1:
            cells = [*cells[:last], " ".join(cells[last:])]
        elif extra > 0 and self.token == self.width - 1:
            cells = [*cells[: self.token], self.separator.join(cells[self.token :])]
        return self._row(cells[self.token], cells, 0) if len(cells) > self.token else None

    def _row(self, token: str, cells: Cells, shift: int) -> tuple[str, Cells] | None:
        tags = [cells[i + shift].strip() for i in self.tags if i + shift < len(cells)]
        whole = len(tags) == len(self.tags) and all(map(TAG.fullmatch, tags))
        return (token.strip(), tags) if whole else None


def token_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines, with a sentence such as “Zinc|B-M melts|O” as a line for each token."""
    joint = _joint_of_tags(text)
    for number, line in numbered_lines(text):
        if joint and (words := line.split()) and all(map(_JOINED_TAG.fullmatch, words)):
            yield from ((number, "\t".join(word.rsplit(*joint))) for word in words)
            yield number, ""
        else:
            yield number, line


def _joint_of_tags(text: str) -> tuple[str, int] | None:
    """Where each line is a sentence, what joins a token to its tags, and how many times."""
    lines = (line.split() for line in _sample(text) if not MARKER.match(line))
    found = [list(map(_JOINED_TAG.fullmatch, words)) for words in islice(filter(None, lines), 50)]
    sentences = [words for words in found if all(words)]
    words = [word for sentence in sentences for word in sentence if word]
    if 2 * len(sentences) < len(found) or len(words) == len(sentences):
        return None
    joint = words[0][1]
    return (joint, min(w[0].count(joint) for w in words)) if any(w[2] for w in words) else None


def _sample(text: str) -> list[str]:
    lines = [line for _, line in numbered_lines(text[:_SAMPLE_CHARACTERS])]
    return lines[:-1] if len(text) > _SAMPLE_CHARACTERS else lines


def find_layout(text: str) -> Layout | None:
    """The layout that fits the most lines at the start of the text."""
    lines, separators = _sample(text), [s for s in _SEPARATORS if s in text]
    if _joint_of_tags(text):
        lines = [line for _, line in token_lines("\n".join(lines))]
        text, separators = "\n".join(lines), ["\t"]
    lines = [
        line
        for line in lines
        if line.strip().strip(',;|"') and not MARKER.match(line) and not line.startswith("sep=")
    ]
    lines = [line for line in lines if not line.startswith("#")] or lines
    layouts = (
        _fitted(Layout(separator, separator != " " and _is_quoted(text, separator)), lines)
        for separator in separators
    )
    return max(filter(None, layouts), key=lambda layout: layout.fit, default=None)


def is_convincing(layout: Layout) -> bool:
    """A line or two of prose can end like a tag, as in "type O" or "B-cells"."""
    return layout.fit >= 0.7 and layout.evidence >= {"\t": 1, " ": 3}.get(layout.separator, 2)


def _fitted(layout: Layout, lines: Sequence[str]) -> Layout | None:
    rows = [list(map(str.strip, layout.cells(line))) for line in lines]
    if prefixed := _with_prefixes(rows):
        rows, layout = prefixed[0], replace(layout, bare_types=prefixed[1])
    tagged = [row for row in rows if len(row) > 1 and any(map(TAG.fullmatch, row))]
    if not tagged:
        return None
    headings = rows[: min(rows.index(tagged[0]), MOST_HEADING_LINES)]
    width = Counter(map(len, tagged)).most_common(1)[0][0]
    if width > limits.MAX_COLUMNS:
        return None
    columns = list(zip(*(row for row in tagged if len(row) == width), strict=True))
    like_tags = [i for i, column in enumerate(columns) if _share(TAG, column) >= 0.8]
    if len(like_tags) == width:
        like_tags.remove(0)
    others = [i for i in range(width) if i not in like_tags]
    if not (tags := _entity_columns(columns, like_tags, others)):
        return None
    header = next((row for row in reversed(headings) if len(row) == width), [])
    layout = _with_token(replace(layout, width=width, tags=tags), columns, others, header)
    # A table of texts can have a column of grades or codes that look like tags.
    if any(_holds_sentences(columns[i]) for i in others if i != layout.document):
        return None
    if layout.separator == " " and all(cell[-1:] in (",", ";") for cell in columns[layout.token]):
        return None
    if layout.separator != "\t" and _share(_SEVERAL_CELLS, columns[layout.token]) > 0.6:
        return None
    fitting = sum(all(TAG.fullmatch(row[i]) for i in tags) for row in zip(*columns, strict=True))
    # Lines of another width count for little, since in prose every line has its own.
    ragged = sum(len(row) > width and _ends_in_type(row, width) for row in tagged)
    fit = (fitting + 0.9 * min(ragged, fitting)) / (len(rows) - len(headings))
    titles = sum(len(row) != width for row in headings)
    return replace(layout, evidence=fitting - titles, fit=fit)


def with_prefix(cells: Cells, column: int) -> Cells:
    """A bare type in this column as an I- tag, which starts a span where it has to."""
    cell = cells[column].strip() if column < len(cells) else ""
    if TAG.fullmatch(cell) or not _BARE_TYPE.fullmatch(cell):
        return cells
    return [*cells[:column], f"I-{cell}", *cells[column + 1 :]]


def _with_prefixes(rows: Sequence[Cells]) -> tuple[list[Cells], int] | None:
    """The rows as IOB, and their column that has O and bare types but none of IOB's own tags."""
    outside = Counter((row.index("O"), len(row)) for row in rows if len(row) > 1 and "O" in row)
    if outside.total() < max(_LEAST_SHARE_OUTSIDE * len(rows), 2):
        return None
    (column, width), _ = outside.most_common(1)[0]
    heads = (at for at, row in enumerate(rows[:MOST_HEADING_LINES]) if _is_header(row))
    first = next(heads, -1) + 1
    body = rows[first:]
    # A title or a slip among IOB's tags looks like a bare type.
    if any(len(row) > column and row[column] != "O" and TAG.fullmatch(row[column]) for row in body):
        return None
    prefixed = [with_prefix(row, column) if 1 < len(row) <= width else row for row in body]
    return None if prefixed == body else ([*rows[:first], *prefixed], column)


def _is_header(row: Cells) -> bool:
    return len(row) > 1 and "O" not in row and any(cell.lower() in _TOKEN_HEADS for cell in row)


def _holds_sentences(column: Sequence[str]) -> bool:
    joined = "".join(column)
    return joined.count(" ") >= 2 * len(column) or joined.count("。") >= len(column) > 1


def _ends_in_type(row: Cells, width: int) -> bool:
    return any((tag := TAG.fullmatch(row[i])) and tag[3] for i in (width - 1, -1))


def _entity_columns(
    columns: Sequence[Sequence[str]], like_tags: Sequence[int], others: Sequence[int]
) -> tuple[int, ...]:
    """Without CoNLL's phrase chunks, which follow a part of speech, and columns of mere letters."""

    def is_typed(i: int) -> bool:
        return any((tag := TAG.fullmatch(cell)) and tag[3] for cell in columns[i])

    def is_chunks(i: int) -> bool:
        between = i != like_tags[-1] and sum(other < i for other in others) > 1
        return between and is_typed(i) and _share(_PHRASE_TAG, columns[i]) > 0.95

    kept = [i for i in like_tags if not is_chunks(i)]
    if any(map(is_typed, kept)):
        return tuple(i for i in kept if is_typed(i) or set(columns[i]) <= {"O", "o"})
    return tuple(i for i in kept if {"O", "o"} & set(columns[i]) or {"B", "I"} == set(columns[i]))


def _with_token(
    layout: Layout, columns: Sequence[Sequence[str]], others: Sequence[int], header: Cells
) -> Layout:
    """The token is the column so headed, or else the first that does not say where it stands."""
    heads = {i: header[i].lower() for i in others if header}
    named = next((i for name in _TOKEN_HEADS for i in heads if heads[i] == name), None)
    roles: dict[str, int] = {}
    token = named
    for i in others:
        if i == named:
            continue
        if re.match(r"sent|doc|file", heads.get(i, "")) and named is not None:
            roles.setdefault("sentence" if heads[i][0] == "s" else "document", i)
        elif (token is None or i < token) and (
            role := _place(columns[i], [columns[later] for later in others if later > i])
        ):
            roles[role] = i
        elif token is None:
            token = i
    return replace(
        layout,
        token=others[-1] if token is None else token,
        header=() if named is None else tuple(header),
        counter=roles.get("counter"),
        sentence=roles.get("sentence"),
        document=roles.get("document"),
    )


def _place(column: Sequence[str], later: Sequence[Sequence[str]]) -> str | None:
    """What a column numbers or names, if one of the `later` ones can be the token instead."""
    places = [_PLACE.fullmatch(cell) for cell in column if cell]
    numbers = [int(place[1]) for place in places if place]
    if len(column) < 2 or not later or not places:
        return None
    if len(numbers) < len(places):
        # An id stays the same for a stretch of tokens, and never comes back.
        ids = [cell for cell, _ in groupby(column)]
        is_id = len(set(ids)) == len(ids) <= len(column) / 2
        if not is_id or all(len(set(other)) <= len(ids) for other in later):
            return None
        return "document" if _share(_DOCUMENT_ID, column) == 1 else "sentence"
    steps = [(b - a, b) for a, b in pairwise(numbers)]
    repeats = sum(step == 0 for step, _ in steps) + len(column) - len(numbers)
    if 3 * repeats >= len(column):
        return "sentence"
    return "counter" if all(step in (0, 1) or to in (0, 1) for step, to in steps) else "offset"


def _share(pattern: re.Pattern[str], column: Sequence[str]) -> float:
    return sum(map(bool, map(pattern.fullmatch, column))) / len(column)


def _unquoted(line: str, separator: str) -> Cells | None:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        return None


def _is_quoted(text: str, separator: str) -> bool:
    """Whether quotation marks enclose cells, as spreadsheets write them, or are tokens."""
    needed = False
    for match in islice(_LINE_WITH_QUOTE.finditer(text), 1000):
        cells = _unquoted(line := match[0], separator)
        if cells is None or cells[0] == separator == "\t":
            return False
        wholly = line.count('"') >= 4 or separator != "\t"
        needed |= wholly or any(re.search(r'[",;]', cell) for cell in cells)
    return needed
