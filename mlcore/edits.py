"""The rules by which an annotation set changes. The editor follows the same ones.

An operation says what its author saw and what they want instead, so it can be inverted, merged
with edits to other items, and never lands on an item that its author has not seen.
"""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from mlcore.annotations import (
    Annotation,
    Equivalence,
    Event,
    Id,
    Item,
    Relation,
    Span,
    references_of,
)
from mlcore.errors import UserError


class Rejection(Annotation, frozen=True, kw_only=True):
    """Takes a suggestion's id in a person's set, so that it is not offered to them again."""


class Approval(Annotation, frozen=True, kw_only=True):
    """Records that a suggested role was accepted or corrected, as the role has no entry itself."""


Entry = Item | Rejection | Approval


class Operation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`before` is None for an addition, and `after` is None for a removal."""

    id: Id
    before: Entry | None = None
    after: Entry | None = None


class InvalidEditError(UserError):
    """An edit that no state of the set could accept."""


class ConflictError(UserError):
    """The named entries are no longer what the edit expects, or would point at nothing."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = sorted(set(ids))
        super().__init__(
            f"The edit does not fit the saved state of {', '.join(self.ids)}: "
            "it was changed elsewhere, or would point to something that is not there."
        )


def apply_operations(
    entries: Mapping[str, Entry], operations: Sequence[Operation], text_length: int
) -> dict[str, Entry]:
    """Apply all the operations or none. One whose result is already there changes nothing."""
    result = dict(entries)
    conflicts = []
    for operation in operations:
        _check_operation(operation, text_length)
        if result.get(operation.id) not in (operation.before, operation.after):
            conflicts.append(operation.id)
        elif operation.after is None:
            result.pop(operation.id, None)
        else:
            result[operation.id] = operation.after
    if conflicts := conflicts or loose_ids(result):
        raise ConflictError(conflicts)
    return result


def operations_between(
    old: Mapping[str, Entry], new: Mapping[str, Entry], among: Iterable[str] | None = None
) -> list[Operation]:
    """`among` are the only ids that can differ, where those are known."""
    keys = {**old, **new} if among is None else dict.fromkeys(among)
    pairs = (Operation(key, old.get(key), new.get(key)) for key in keys)
    return [operation for operation in pairs if operation.before != operation.after]


def loose_ids(entries: Mapping[str, Entry]) -> list[str]:
    """The entries that point to something missing, or to a kind of item that cannot be there."""
    return [
        entry.id
        for entry in entries.values()
        if not isinstance(entry, Span) and not _is_attached(entry, entries)
    ]


def items_of(entries: Iterable[Entry]) -> tuple[Item, ...]:
    return tuple(entry for entry in entries if not isinstance(entry, Rejection | Approval))


def _is_attached(entry: Entry, entries: Mapping[str, Entry]) -> bool:
    if isinstance(entry, Event) and not isinstance(entries.get(entry.trigger), Span):
        return False
    links = isinstance(entry, Relation | Event | Equivalence)
    kinds = (Span, Event) if links else (Span, Event, Relation)
    return all(isinstance(entries.get(target), kinds) for target in references_of(entry))


def _check_operation(operation: Operation, text_length: int) -> None:
    for entry in (operation.before, operation.after):
        if entry is not None and entry.id != operation.id:
            raise InvalidEditError(f"The operation on {operation.id} holds the item {entry.id}.")
    after = operation.after
    if isinstance(after, Span) and (outside := after.fragment_outside(text_length)):
        raise InvalidEditError(
            f"The span {outside[0]}-{outside[1]} is not within the text, "
            f"which has {text_length} characters."
        )
