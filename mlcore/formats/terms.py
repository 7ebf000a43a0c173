"""A list of terms: one on each line."""

from collections.abc import Iterable

from mlcore.errors import UserError
from mlcore.formats.sources import SourceFile, numbered_lines

MAX_TERMS = 500_000
MAX_TERM_LENGTH = 300
_MAX_BYTES = 50 * 2**20


def read_terms(file: SourceFile) -> list[str]:
    """A spreadsheet's quotes and its columns after a tab are passed over."""
    if file.size > _MAX_BYTES:
        raise file.error(None, f"A term list may have {_MAX_BYTES >> 20} MB at most.")
    lines = numbered_lines(file.text()) if file.size else ()
    return clean_terms(line.strip().partition("\t")[0].strip('"\ufeff') for _, line in lines)


def clean_terms(terms: Iterable[str]) -> list[str]:
    cleaned = list(dict.fromkeys(filter(None, (" ".join(term.split()) for term in terms))))
    if len(cleaned) > MAX_TERMS:
        raise UserError(f"A term list may have {MAX_TERMS:,} terms at most.")
    for term in cleaned:
        if len(term) > MAX_TERM_LENGTH or "\0" in term:
            raise UserError(
                f"{term[:40]!r} is too long for a term, or is not text. Put one term on each line."
            )
    return cleaned
