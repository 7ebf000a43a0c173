"""CSV and TSV: one unannotated text in each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice

from mlcore.documents import Document
from mlcore.formats import limits, records
from mlcore.formats.corpus import BadFilesError, Corpus
from mlcore.formats.sources import SourceFile, numbered_lines

SUFFIXES = (".csv", ".tsv", ".tab")

_NO_SEPARATOR = "\x1f"
_MOST_TITLE_ROWS = 10
SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?(?=[\r\n])')

Row = tuple[int, list[str]]

# The limit is the process's own, and by default below the length of a long document.
csv.field_size_limit(limits.MAX_FILE_BYTES)


def looks_like_tsv(head: str, wanted: str | None) -> bool:
    """Spreadsheets and bibliographic databases save tab-separated tables as .txt."""
    header, *rows = (line.rstrip().split("\t") for _, line in islice(numbered_lines(head), 2))
    return (
        any(1 < len(row) <= len(header) for row in rows)
        and _is_header(header)
        and any(records.column_named(name, header) for name in _heads(wanted))
    )


def _heads(wanted: str | None) -> Sequence[str]:
    return (wanted, *records.TEXT_COLUMNS) if wanted else records.TEXT_COLUMNS


def read_table(file: SourceFile, text: str, wanted: str | None, corpus: Corpus) -> list[Document]:
    heads = _heads(wanted)
    if declared := SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(file, text, heads)
    if not (rows := all_rows(file, text, separator, corpus)):
        raise file.error(None, "It has no rows.")
    names, body = _header_and_body(file, rows, heads, corpus)
    table = []
    for line, cells in body:
        with corpus.noting_errors():
            if len(cells) > len(names):
                held = "a tab" if separator == "\t" else f"“{separator}”"
                advice = f"Put quotation marks around a cell that holds {held}."
                raise file.error(line, f"It has {len(cells)} cells, not {len(names)}. {advice}")
            table.append((line, {name: c for name, c in zip(names, cells, strict=False) if c}))
    if len(names) == 1 and not wanted and not records.column_named("text", names):
        wanted = names[0]
        corpus.remark(file.name, None, f"The text was taken from its one column, “{wanted}”.")
    return records.read_texts(file, table, wanted, corpus)


def all_rows(file: SourceFile, text: str, separator: str, corpus: Corpus) -> list[Row]:
    """Many programs write tab-separated text with no quoting, so a cell may open a quotation."""
    try:
        rows = list(rows_of(file, text, separator))
    except BadFilesError:
        if separator not in ("\t", _NO_SEPARATOR):
            raise
        return list(rows_of(file, text, separator, quoted=False))
    # A later row's quotation mark may have closed it.
    joined = separator == "\t" and any("\t" in c and "\n" in c for _, row in rows for c in row)
    if joined and len({line.count("\t") for _, line in numbered_lines(text) if line}) == 1:
        message = "Each line is a whole row, so its quotation marks were taken as text."
        corpus.remark(file.name, None, message)
        return list(rows_of(file, text, separator, quoted=False))
    return rows


def rows_of(file: SourceFile, text: str, separator: str, *, quoted: bool = True) -> Iterator[Row]:
    """The rows that hold anything, without their empty cells at the end."""
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) > limits.MAX_COLUMNS:
                raise file.error(line, f"It has over {limits.MAX_COLUMNS:,} columns.")
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        advice = "Close it, and write one inside a cell twice."
        raise file.error(line, f"A quotation mark in this row is not matched. {advice}") from error


def _separator(file: SourceFile, text: str, heads: Sequence[str]) -> str:
    """csv.Sniffer takes the commas of prose for separators, so a header decides where it can."""
    samples: dict[str, list[Row]] = {}
    for separator in "\t,;|" if file.suffix != ".csv" else ",;\t|":
        samples[separator] = []
        with suppress(BadFilesError):
            samples[separator].extend(islice(rows_of(file, text, separator), 50))
    headers = {
        separator: rows[at]
        for separator, rows in samples.items()
        if (at := _header_index(rows, heads)) is not None
    }
    if headers:
        best = min(headers, key=lambda s: (headers[s][0], -len(headers[s][1])))
        alone = len(headers[best][1]) == 1 and not re.search(
            rf"^[^\r\n]{{0,40}}{re.escape(best)}\r?$", text[:200], re.M
        )
        return _NO_SEPARATOR if alone else best

    def evenness(separator: str) -> float:
        rows = samples[separator]
        in_prose = separator in ",;" and not re.search(
            rf"{separator}(?=[^\s\d])|\d{separator}", text[:2000]
        )
        if in_prose and not (rows and _is_header(rows[0][1])):
            return 0
        widths = [len(cells) for _, cells in rows]
        if separator == "\t" and widths[:1] > [1]:
            return 1
        return sum(width > 1 for width in widths) / max(len(widths), 1)

    best = max(samples, key=evenness)
    return best if evenness(best) > 0.6 else _NO_SEPARATOR


def _header_index(rows: Sequence[Row], heads: Sequence[str]) -> int | None:
    """The row that names the column of texts. Its other cells may be years or questions."""
    for index, (_, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
        for name in filter(None, (records.column_named(head, cells) for head in heads)):
            at = cells.index(name)
            below = [row[at] for _, row in rows[index + 1 : index + 50] if at < len(row)]
            if _is_header(cells) or records.is_prose(below):
                return index
    return None


def _is_like(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether two rows have ids or dates of one shape, as with P1 and P2."""
    shapes = ([re.sub(r"\d+", "0", cell) for cell in row] for row in (cells, below))
    return any(a == b and "0" in a for a, b in zip(*shapes, strict=False))


def _is_header(cells: Sequence[str]) -> bool:
    """A header has no numbers and no sentences."""
    return not any(
        len(cell.split()) > 5 or re.fullmatch(r"[\d.,]+|.* .*[.!?]|.*[。！？]", cell.strip(), re.S)
        for cell in cells
    )


def _header_and_body(
    file: SourceFile, rows: list[Row], heads: Sequence[str], corpus: Corpus
) -> tuple[list[str], list[Row]]:
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    headed = True
    if (at := _header_index(rows, heads)) is None:
        at = next(index for index, (_, cells) in enumerate(rows) if len(cells) >= min(width, 2))
        first, *below = (cells for _, cells in rows[at : at + 2])
        headed = _is_header(first) and not any(_is_like(first, cells) for cells in below)
    for line, cells in rows[:at]:
        message = f"“{cells[0][:40]}” is above the table, and was taken for a title."
        corpus.remark(file.name, line, message)
    line, cells = rows[at]
    if not headed:
        corpus.remark(file.name, line, "It has no header, so its columns are numbered from 1.")
        return [str(n) for n in range(1, max(width, len(cells)) + 1)], rows[at:]
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or str(number)
        choices = (f"{name} ({n})" if n > 1 else name for n in count(1))
        names[next(choice for choice in choices if choice not in names)] = None
    return list(names), rows[at + 1 :]
