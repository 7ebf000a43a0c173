"""How every set changes: under its document's lock, one logged revision at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.models import AnnotationSet, Document, Edit, Step
from annotator.models.documents import encode_operations
from annotator.models.prepared import insert, prepared, store
from mlcore.edits import Entry, Operation
from mlcore.errors import UserError

_STANDING = ("status", "reopened", "short_handed", "removed_at", "corrected_to_id")


class StaleRevisionError(UserError):
    pass


class RemovedError(UserError):
    pass


def lock(document: Document, *, even_removed: bool = False) -> None:
    """Writers to one document take turns, even before it has a set to lock."""
    if not (rows := _locked(document.pk)):
        raise RemovedError(f"{document.name} is deleted.")
    for field, value in zip(_STANDING, rows[0], strict=True):
        setattr(document, field, value)
    if document.removed_at and not even_removed:
        what = "has a corrected text. Reload" if document.corrected_to_id else "is deleted"
        raise RemovedError(f"{document.name} {what}.")


def commit_batch(
    changed: AnnotationSet,
    entries: Mapping[str, Entry],
    author: User | None,
    batch: str,
    operations: Sequence[Operation],
) -> None:
    """An editor's save. The server's own changes go through a dossier."""
    changed.advance(entries)
    store(changed, "entries_json", "revision", "indexed", "updated_at")
    edit = {
        "annotation_set_id": changed.pk,
        "revision": changed.revision,
        "batch": batch,
        "author_id": author and author.pk,
        "operations_json": encode_operations(operations),
    }
    insert(Edit, [edit])


def entries_at(annotations: AnnotationSet, revision: int) -> dict[str, Entry]:
    entries = annotations.entries
    later = annotations.edits.filter(revision__gt=revision, revision__lte=annotations.revision)
    for edit in later.order_by("-revision").iterator(100):
        undo(entries, edit.operations)
    return entries


def undo(entries: dict[str, Entry], operations: Sequence[Operation]) -> None:
    for operation in reversed(operations):
        if operation.before is None:
            entries.pop(operation.id, None)
        else:
            entries[operation.id] = operation.before


def by_id(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {entry.id: entry for entry in entries}


def note(document: Document, author: User | None, text: str) -> None:
    Step.objects.create(document=document, author=author, text=text)


@prepared
def _locked(document_id: int) -> "QuerySet[Document, tuple[Any, ...]]":
    held = Document.with_removed.select_for_update(no_key=True)
    return held.filter(pk=document_id).values_list(*_STANDING)
