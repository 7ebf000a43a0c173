"""A list of terms: one on each line, with its type in a second column if it has one."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice

from mlcore.errors import UserError
from mlcore.formats import tables
from mlcore.formats.corpus import BadFilesError, Corpus
from mlcore.formats.sources import SourceFile

MAX_TERMS = 500_000
MAX_TERM_LENGTH = 300
_MAX_BYTES = 50 * 2**20
_TERM_HEADS = {"term", "terms", "phrase", "phrases", "keyphrase", "name", "text", "word", "entity"}
_TYPE_HEADS = {"type", "types", "label", "category", "class", "tag", "entity type", "span type"}
_SAMPLED_ROWS, _MOST_TITLE_ROWS = 200, 10
# With no header to go by, a title must be this short beside its list.
_MOST_BARE_TITLE_ROWS, _LEAST_ROWS_BELOW = 3, 3


def read_typed_terms(file: SourceFile, types: Collection[str] = ()) -> dict[str, str]:
    """Each term with the first type that it is given, or with "".

    `types` are those to expect, in lower case. They show where a comma parts two columns.
    """
    if file.size > _MAX_BYTES:
        raise file.error(None, f"A term list may have {_MAX_BYTES >> 20} MB at most.")
    text = file.text().replace("\ufeff", "")
    if declared := tables.SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(file, text, types)
    rows = _below_title(tables.all_rows(file, text, separator, Corpus([])))
    first, term_at, type_at = _layout(rows, types)
    terms: dict[str, str] = {}
    for cells in rows[first:]:
        # A comma in a term that nobody quoted, as in 1,2-dioxane, leaves the type in the last cell.
        if (term_at, type_at) == (0, 1) and _is_cut(cells, separator, types):
            cells = [separator.join(cells[:-1]), cells[-1]]
        term, name = (_tidy(cells[at]) if at < len(cells) else "" for at in (term_at, type_at))
        if term and not terms.get(term):
            terms[term] = name
    if not clean_terms(terms):
        raise file.error(None, "It has no terms.")
    clean_terms(set(terms.values()))
    return terms


def clean_terms(terms: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(filter(None, map(_tidy, terms))))
    if len(cleaned) > MAX_TERMS:
        raise UserError(f"A term list may have {MAX_TERMS:,} terms at most.")
    for term in cleaned:
        if len(term) > MAX_TERM_LENGTH or "\0" in term:
            raise UserError(
                f"{term[:40]!r} is too long for a term, or is not text. Put one term on each line."
            )
    return cleaned


def _tidy(cell: str) -> str:
    return " ".join(cell.split())


def _is_cut(cells: list[str], separator: str, types: Collection[str]) -> bool:
    if separator != "," or len(cells) < 3:
        return False
    return _tidy(cells[1]).lower() not in types and _tidy(cells[-1]).lower() in types


def _separator(file: SourceFile, text: str, types: Collection[str]) -> str:
    """Terms hold commas, so one parts columns only beside a type, or in every row of a .csv."""
    expected = _TYPE_HEADS.union(types)
    samples: dict[str, list[tables.Row]] = {}
    for separator in "\t;,|":
        samples[separator] = []
        with suppress(BadFilesError):
            rows = islice(tables.rows_of(file, text, separator), _SAMPLED_ROWS)
            samples[separator].extend(rows)
    for separator, sample in samples.items():
        if any(_tidy(c).lower() in expected for _, cells in sample if cells[1:] for c in cells):
            return separator
    if file.suffix != ".csv" or "\t" in text:
        return "\t"
    lists = {separator: _below_title(sample) for separator, sample in samples.items()}
    return next((s for s, rows in lists.items() if rows and all(c[1:] for c in rows)), "\t")


def _below_title(rows: list[tables.Row]) -> list[list[str]]:
    """A title has one cell. The list's last gap follows it, or every row after it has a type."""
    cells = [own for _, own in rows]
    typed = [len(own) > 1 for own in cells]
    gaps = [at for at in range(1, len(rows)) if rows[at][0] > rows[at - 1][0] + 1]
    for first in range(1, min(_MOST_BARE_TITLE_ROWS, len(rows) - _LEAST_ROWS_BELOW) + 1):
        if not any(typed[:first]) and (all(typed[first:]) or gaps[-1:] == [first]):
            return cells[first:]
    return cells


def _layout(rows: list[list[str]], types: Collection[str]) -> tuple[int, int, int]:
    """The first row of terms, and the columns of the terms and of their types."""
    top = [[_tidy(cell).lower() for cell in cells] for cells in rows[:_MOST_TITLE_ROWS]]
    for index, cells in enumerate(top):
        term_at = next((at for at, cell in enumerate(cells) if cell in _TERM_HEADS), None)
        type_at = next((at for at, cell in enumerate(cells) if cell in _TYPE_HEADS), None)
        if type_at is not None and cells[type_at] not in types and len(cells) > 1:
            others = (at for at, cell in enumerate(cells) if cell and at != type_at)
            return index + 1, next(others, 0) if term_at is None else term_at, type_at
        if term_at is not None and not index and not any(cell in types for cell in cells):
            return 1, term_at, term_at + 1
    swapped = top and all(cells[1:] and cells[0] in types for cells in top)
    return (0, 1, 0) if swapped else (0, 0, 1)
