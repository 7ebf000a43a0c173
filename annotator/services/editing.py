"""Taking a batch of an editor's operations into a set: a person's own, or the reviewers' draft."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from annotator.models import AnnotationSet, Document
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
    """`entries` is None for a batch that was there already.

    `stale` says that the set holds changes that the sender has not seen.
    """

    entries: dict[str, Entry] | None
    stale: bool


def save(
    member: Member,
    document: Document,
    edited: AnnotationSet,
    entries: Mapping[str, Entry],
    batch: str,
    base_revision: int,
    operations: Sequence[Operation],
) -> Saved:
    """`entries` are the set's. The caller holds the document's lock."""
    if edited.pk and (found := edited.edits.filter(batch=batch).values_list("revision", flat=True)):
        return Saved(None, not base_revision + 1 == found[0] == edited.revision)
    stale, project = base_revision != edited.revision, member.project
    if former := project.former_names:
        # The tab may be older than a rename, and the rename may not have come here yet.
        renamed = changed(operations, former.entry)
        stale, operations = stale or renamed != list(operations), renamed
        entries = revisions.by_id(map(former.entry, entries.values()))
    for operation in operations:
        if operation.after and not project.schema.has_type_of(operation.after):
            raise InvalidEditError(f"The project has no type {operation.after.type} for this item.")
    after = apply_operations(entries, operations, len(document.text))
    # The log holds what really changed, which is less where a result was there already.
    happened = operations_between(edited.entries if former else entries, after)
    revisions.commit(edited, after, member.user, batch, happened)
    return Saved(after, stale)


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
