"""The sizes past which input is refused. Each is far above what annotation projects hold."""

from typing import Any

from mlcore.documents import Document

MAX_FILES = 500_000
MAX_FILE_BYTES = 500 * 2**20
MAX_TOTAL_BYTES = 2 * 2**30
MAX_DOCUMENT_LENGTH = 5_000_000
MAX_DOCUMENT_NAME_LENGTH = 400
# File systems stop at 255, and an export adds a suffix and an extension.
MAX_NAME_PART_BYTES = 230
MAX_NESTING = 100
MAX_COLUMNS = 1_000

TOO_DEEP = f"It is nested over {MAX_NESTING} deep."


def too_long() -> str:
    return f"It has a document of over {MAX_DOCUMENT_LENGTH:,} characters. Split it."


def fault_in(document: Document) -> str | None:
    if len(document.text) > MAX_DOCUMENT_LENGTH:
        return too_long()
    longest = max(len(part.encode()) for part in document.name.split("/"))
    if len(document.name) > MAX_DOCUMENT_NAME_LENGTH or longest > MAX_NAME_PART_BYTES:
        return f"The document name “{document.name[:40]}…” is too long."
    # PostgreSQL cannot store one, and SQLite's functions stop at it.
    if (at := document.text.find("\x00")) >= 0:
        return f"{document.name} has a NUL character at offset {at}. Replace it with a space."
    return TOO_DEEP if _is_too_deep(list(document.meta.values())) else None


def _is_too_deep(level: list[Any]) -> bool:
    for _ in range(MAX_NESTING):
        holders = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := [value for holder in holders for value in holder]):
            return False
    return True
