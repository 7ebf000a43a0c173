"""How every set changes: under its document's lock, one logged revision at a time."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec
from django.contrib.auth.models import User

from annotator.models import AnnotationSet, Document, Edit, Step
from annotator.models.documents import encode_entries
from mlcore.edits import Entry, Operation, operations_between
from mlcore.errors import UserError

_STANDING = ("status", "reopened", "short_handed", "removed_at", "corrected_to_id")


class StaleRevisionError(UserError):
    pass


class RemovedError(UserError):
    pass


def lock(document: Document, *, even_removed: bool = False) -> None:
    """Writers to one document take turns, even before it has a set to lock."""
    row = Document.with_removed.select_for_update(no_key=True).values(*_STANDING)
    for field, value in row.get(pk=document.pk).items():
        setattr(document, field, value)
    if document.removed_at and not even_removed:
        what = "has a corrected text. Reload" if document.corrected_to_id else "is deleted"
        raise RemovedError(f"{document.name} {what}.")


def commit(
    changed: AnnotationSet,
    entries: Mapping[str, Entry],
    author: User | None,
    batch: str,
    operations: Sequence[Operation] | None = None,
) -> None:
    """With `operations`, `batch` is an editor's id for them. Without, it is the kind of change."""
    if operations is None:
        operations = operations_between(changed.entries, entries)
        batch = f"{batch}:{changed.revision + 1}"
    changed.entries_json, changed.indexed = encode_entries(entries.values()), False
    changed.revision += 1
    changed.save()
    Edit.objects.create(
        annotation_set=changed,
        revision=changed.revision,
        batch=batch,
        author=author,
        operations_json=msgspec.json.encode(operations).decode(),
    )


def commit_keeping_done(
    changed: AnnotationSet, entries: Mapping[str, Entry], author: User | None, batch: str
) -> None:
    """For a change that is not its owner's work."""
    if changed.finished:
        changed.finished_revision = changed.revision + 1
    commit(changed, entries, author, batch)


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
