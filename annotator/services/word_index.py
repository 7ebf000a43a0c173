"""Which documents hold a phrase, by each database's own full-text index.

Both get the same words, cut and folded here, so they find the same documents.
"""

import re
from collections.abc import Sequence

from django.db import connection

from annotator.models import Document, Project
from mlcore.suggesting.known_phrases import TOKEN

_WORD = re.compile(r"\w")
_LONGEST_WORD = 60


def words_of(text: str) -> list[str]:
    """Signs are left out, so a caller must check each document that is found."""
    tokens = TOKEN.findall(text.lower())
    return [token[:_LONGEST_WORD] for token in tokens if token.isalnum() or _WORD.match(token)]


def add(documents: Sequence[Document]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO annotator_words (rowid, project, words) VALUES (%s, %s, %s)",
            [_row(document) for document in documents],
        )


def remove(documents: Sequence[Document]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # FTS5 keeps no copy of the words, so it must be told which to take out.
            cursor.executemany(
                "INSERT INTO annotator_words (annotator_words, rowid, project, words) "
                "VALUES ('delete', %s, %s, %s)",
                [_row(document) for document in documents],
            )
        else:
            ids = [document.pk for document in documents]
            cursor.execute("DELETE FROM annotator_words WHERE rowid = ANY(%s)", [ids])


def clear() -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO annotator_words (annotator_words) VALUES ('delete-all')"
            if connection.vendor == "sqlite"
            else "DELETE FROM annotator_words"
        )


def documents_with(project: Project, words: Sequence[str], after: int, count: int) -> list[int]:
    """The next ids, in order, of documents with these words in a row. Some may be deleted."""
    phrase = " ".join(words)
    if connection.vendor == "sqlite":
        condition = "annotator_words MATCH %s"
        values: list[object] = [f'project:"{project.pk}" AND words:"{phrase}"']
    else:
        condition = "project = %s AND string_to_array(words, ' ') @> %s::text[] "
        condition += "AND strpos(words, %s) > 0"
        values = [str(project.pk), list(words), f" {phrase} "]
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT rowid FROM annotator_words WHERE {condition} AND rowid > %s "
            "ORDER BY rowid LIMIT %s",
            [*values, after, count],  # type: ignore[list-item]
        )
        return [row[0] for row in cursor.fetchall()]


def _row(document: Document) -> tuple[int, str, str]:
    return document.pk, str(document.project_id), f" {' '.join(words_of(document.text))} "
