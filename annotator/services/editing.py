"""Taking a batch of an editor's operations into a set: a person's own, or the reviewers' draft."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.models import AnnotationSet, Document, Edit
from annotator.models.prepared import prepared
from annotator.services import revisions
from annotator.services.access import Member
from mlcore.edits import (
    ConflictError,
    Entry,
    InvalidEditError,
    Operation,
    apply_operations,
    operations_between,
)
from mlcore.errors import UserError


class Saved(NamedTuple):
    """`happened` is what really changed, and is None for a batch that was there already.

    `stale` says that the set holds changes that the sender has not seen.
    """

    happened: list[Operation] | None
    stale: bool


def save(
    member: Member,
    document: Document,
    edited: AnnotationSet,
    batch: str,
    base_revision: int,
    operations: Sequence[Operation],
) -> Saved:
    """The caller holds the document's lock."""
    if edited.pk and (found := _revision_of(edited.pk, batch)):
        return Saved(None, not base_revision + 1 == found[0] == edited.revision)
    stale, project = base_revision != edited.revision, member.project
    stored = entries = edited.entries
    if former := project.former_names:
        # The tab may be older than a rename, and the rename may not have come here yet.
        renamed = changed(operations, former.entry)
        stale, operations = stale or renamed != list(operations), renamed
        entries = revisions.by_id(map(former.entry, entries.values()))
    for operation in operations:
        if operation.after and not project.schema.has_type_of(operation.after):
            raise InvalidEditError(f"The project has no type {operation.after.type} for this item.")
    after = apply_operations(entries, operations, len(document.text))
    # It is less than was sent where a result was there already.
    happened = operations_between(stored, after, None if former else [o.id for o in operations])
    revisions.commit_batch(edited, after, member.user, batch, happened)
    return Saved(happened, stale)


def changed(operations: Sequence[Operation], change: Callable[[Entry], Entry]) -> list[Operation]:
    return [
        Operation(one.id, one.before and change(one.before), one.after and change(one.after))
        for one in operations
    ]


@contextmanager
def forwarding() -> Iterator[None]:
    """A tab cannot settle a conflict in a text that it does not have."""
    try:
        yield
    except ConflictError as error:
        raise UserError("That annotation has been changed in the corrected text.") from error


def require_revision(annotations: AnnotationSet, revision: int) -> None:
    if revision != annotations.revision:
        raise revisions.StaleRevisionError(
            "The annotations were changed elsewhere. Check them, then finish."
        )


@prepared
def _revision_of(set_id: int, batch: str) -> "QuerySet[Edit, int]":
    found = Edit.objects.filter(annotation_set=set_id, batch=batch)
    return found.values_list("revision", flat=True)
