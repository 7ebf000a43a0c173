"""An edit's operations in words, for the history."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from itertools import islice

from django.utils.text import Truncator
from msgspec.structs import replace

from mlcore.annotations import Attribute, Event, Note, Relation, Span, references_of, role_name
from mlcore.edits import Approval, Entry, Operation, Rejection

_MOST_LINES = 8


def lines_for(
    operations: Sequence[Operation], text: str, after: dict[str, Entry]
) -> tuple[list[str], int]:
    """The first few changes, and how many more there are. `after` are the set's entries then."""
    known = ChainMap(after, {one.id: one.before for one in operations if one.before})
    changes = (one for one in operations if _substance(one.before) != _substance(one.after))
    lines = filter(None, (_in_words(one, text, known) for one in changes))
    return list(islice(lines, _MOST_LINES)), sum(1 for _ in changes)


def _substance(entry: Entry | None) -> Entry | None:
    """Its origin is not told, nor is what only goes with another entry."""
    is_bare_event = isinstance(entry, Event) and not entry.arguments
    if entry is None or is_bare_event or isinstance(entry, Approval):
        return None
    return replace(entry, origin="hand", model=None, confidence=None)


def _in_words(operation: Operation, text: str, known: Mapping[str, Entry]) -> str:
    if isinstance(operation.before, Event) and isinstance(operation.after, Event):
        # Only the roles that came or went.
        pair = operation.before, operation.after
        same = set(pair[0].arguments) & set(pair[1].arguments)
        rest = (replace(e, arguments=tuple(a for a in e.arguments if a not in same)) for e in pair)
        operation = Operation(operation.id, *rest)
    old, new = (
        ""
        if entry is None or isinstance(entry, Rejection | Approval)
        else _name(entry, text, known)
        for entry in (operation.before, operation.after)
    )
    if old and new:
        return "" if old == new else f"Changed {old} to {new}"
    if old or new:
        return f"Removed {old}" if old else f"Added {new}"
    if isinstance(operation.after, Rejection):
        return f"Rejected {operation.after.type}"
    if isinstance(operation.before, Rejection):
        return f"Took back the rejection of {operation.before.type}"
    return ""


def _name(entry: Entry, text: str, known: Mapping[str, Entry]) -> str:
    def words(key: str) -> str:
        end = known.get(key)
        if isinstance(end, Span):
            return f"“{Truncator(end.quote(text)).chars(60)}”"
        return words(end.trigger) if isinstance(end, Event) else getattr(end, "type", "")

    if isinstance(entry, Span):
        return f"{entry.type} “{Truncator(entry.quote(text)).chars(60)}”"
    if isinstance(entry, Event):
        source = words(entry.trigger)
        return ", ".join(
            f"{role_name(role)} {source} → {words(target)}" for role, target in entry.arguments
        )
    if isinstance(entry, Note):
        return f"the note “{Truncator(entry.text).chars(60)}” on {words(entry.target)}"
    if isinstance(entry, Attribute):
        return f"{entry.type} {entry.value} on {words(entry.target)}"
    between = " → " if isinstance(entry, Relation) else ", "
    return f"{entry.type} {between.join(map(words, references_of(entry)))}"
