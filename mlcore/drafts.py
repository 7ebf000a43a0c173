"""A reviewer's draft of the gold: what all agree on, and what the reviewer has decided.

An entry with the origin "agreed" was merged without the reviewer, and goes again if the agreement
does. Every other entry is a decision, and nothing here takes one away.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, count

from msgspec.structs import replace

from mlcore.annotations import (
    Attribute,
    Equivalence,
    Event,
    Item,
    Origin,
    Relation,
    Span,
    depth_of,
    references_of,
    role_name,
    spans_of,
    with_ids,
)
from mlcore.edits import Approval, Entry, Rejection, items_of
from mlcore.links import joined_sets
from mlcore.opinions import Mark, Marks, Opinion, Role, opinion_of, said_by_anyone
from mlcore.schema import Schema

Draft = dict[str, Entry]


def from_gold(gold: Marks, earlier: Mapping[str, Entry]) -> Draft:
    """The gold as decisions. What an `earlier` draft took, and the gold lacks, is rejected."""
    draft: Draft = {}
    _add(draft, gold.values(), "accepted")
    dropped = (e for e in earlier.values() if e.id not in draft and e.origin != "agreed")
    return with_rejected(draft, (e for e in dropped if isinstance(e, Rejection) or _was_offered(e)))


def with_rejected(draft: Mapping[str, Entry], marks: Iterable[Mark | Entry]) -> Draft:
    """Those of the marks that are still open are turned down."""
    open_marks = (mark for mark in marks if mark.id not in draft)
    return {**draft, **{mark.id: Rejection(id=mark.id, type=mark.type) for mark in open_marks}}


def with_agreed(draft: Mapping[str, Entry], agreed: Marks, said: Marks) -> Draft:
    """What all now agree on is merged, unless it competes with a decision that nobody shares."""
    merged = _less_lapsed(draft, agreed)
    decided = [
        item
        for item in items_of(merged.values())
        if item.id not in said or item.origin in ("hand", "corrected")
    ]
    new = [mark for mark in agreed.values() if mark.id not in merged]
    _add(merged, _without_rivals(new, decided) if decided else new, "agreed")
    return merged


def approved(draft: Mapping[str, Entry]) -> Draft:
    """Approving makes a decision of what was only agreed."""
    return {
        key: replace(entry, origin="accepted") if entry.origin == "agreed" else entry
        for key, entry in draft.items()
    }


def unsupported(draft: Mapping[str, Entry], said: Marks) -> list[Item]:
    """What was taken over from a person or the gold, and nobody says now."""
    items = items_of(entry for key, entry in draft.items() if key not in said)
    taken = {item.id for item in items if item.origin.endswith("accepted")}
    return [item for item in items if item.id in taken and taken.isdisjoint(references_of(item))]


def named_otherwise(text: str, draft: Draft, said: Marks, schema: Schema) -> dict[str, str]:
    """For each item that says what someone said, but under another id: the name of their mark."""
    # A span or a relation under a mark's name is that mark, so only the rest need naming.
    rest = [e for key, e in draft.items() if key not in said or not isinstance(e, Span | Relation)]
    needed = {item.id: item for item in items_of(rest)}
    for item in (found := list(needed.values())):  # It grows on the way.
        ends = items_of(draft[key] for key in references_of(item) if key not in needed)
        needed.update((end.id, end) for end in ends)
        found += ends
    names = opinion_of(text, list(needed.values()), schema).names
    return {key: name for key, name in names.items() if name in said and key not in said}


def as_gold(
    text: str,
    draft: Mapping[str, Entry],
    gold: Sequence[Item],
    opinions: Sequence[Marks],
    schema: Schema,
) -> list[Item]:
    """The draft's items, each with the origin that its author gave it and its id in the gold."""
    items = items_of(draft.values())
    now, old = opinion_of(text, items, schema), opinion_of(text, gold, schema)
    authors = said_by_anyone([old.marks, *opinions])
    restored = [_with_origin(item, authors.get(now.names.get(item.id, item.id))) for item in items]
    ids = _ids_in_gold(items, now, old)
    renamed = [with_ids(item, lambda k: ids.get(k, k)) for item in restored] if ids else restored
    kept, unchanged = {item.id: item for item in gold}, set(ids.values())
    return [
        _as_it_was(item, kept[item.id]) if item.id in unchanged else item
        for item in _with_joined_sets(renamed, gold)
    ]


def _as_it_was(item: Item, old: Item) -> Item:
    """The gold may cut a span at line breaks, and number an event's roles in its own way."""

    def roles(event: Event) -> set[tuple[str, str]]:
        return {(role_name(role), target) for role, target in event.arguments}

    if isinstance(item, Event) and isinstance(old, Event):
        return old if (item.trigger, roles(item)) == (old.trigger, roles(old)) else item
    return old if isinstance(item, Span) else item


def _was_offered(entry: Entry) -> bool:
    return entry.origin != "hand"


def _add(draft: Draft, marks: Iterable[Mark], origin: Origin) -> None:
    """A mark whose ends were rejected, or are still open, is left out."""
    for mark in sorted(marks, key=depth_of):
        if not isinstance(mark, Role):
            if all(_holds(draft, key) for key in references_of(mark)):
                draft[mark.id] = replace(mark, origin=origin, model=None, confidence=None)
        elif isinstance(event := draft.get(mark.source), Event) and _holds(draft, mark.target):
            draft[event.id] = _with_role(event, mark)
            draft[mark.id] = Approval(id=mark.id, type=mark.type, origin=origin)


def _holds(draft: Draft, key: str) -> bool:
    return isinstance(draft.get(key), Span | Event | Relation)


def _with_role(event: Event, role: Role) -> Event:
    if any(_is_role(argument, role.type, role.target) for argument in event.arguments):
        return event
    taken = {name for name, _ in event.arguments}
    names = (role.type if number == 1 else f"{role.type}{number}" for number in count(1))
    free = next(name for name in names if name not in taken)
    return replace(event, arguments=(*event.arguments, (free, role.target)))


def _is_role(argument: tuple[str, str], name: str, target: str) -> bool:
    return argument[1] == target and name in (argument[0], role_name(argument[0]))


def _less_lapsed(draft: Mapping[str, Entry], agreed: Marks) -> Draft:
    """One that a decision rests on stays, and becomes a decision itself."""
    entries = dict(draft)
    lapsed = {key for key, e in draft.items() if e.origin == "agreed" and key not in agreed}
    for key in [key for key in lapsed if isinstance(draft[key], Approval)]:
        _, source, name, target = key.split(":")
        if isinstance(event := entries.get(source), Event):
            rest = tuple(one for one in event.arguments if not _is_role(one, name, target))
            entries[source] = replace(event, arguments=rest)
    needed = [
        entry
        for key, entry in entries.items()
        if key not in lapsed or (isinstance(entry, Event) and entry.arguments)
    ]
    for entry in needed:  # It grows on the way.
        if entry.id in lapsed:
            lapsed.remove(entry.id)
            entries[entry.id] = replace(entry, origin="accepted")
        needed += [entries[key] for key in references_of(entry) if key in lapsed]
    return {key: entry for key, entry in entries.items() if key not in lapsed}


def _without_rivals(marks: Iterable[Mark], decided: Sequence[Item]) -> Iterator[Mark]:
    """Spans compete where they overlap, attributes of one type on one item, and links on ends."""
    spans = sorted((span.start, span.end) for span in spans_of(decided))
    reach = list(accumulate((end for _, end in spans), max, initial=-1))
    attributes = {(own.target, own.type) for own in decided if isinstance(own, Attribute)}
    links: dict[str, set[str]] = defaultdict(set)
    for own in decided:
        for end in references_of(own) if isinstance(own, Relation | Equivalence) else ():
            links[end].add(own.id)

    def has_rival(mark: Mark) -> bool:
        if isinstance(mark, Span):
            return reach[bisect_left(spans, (mark.end,))] > mark.start
        if isinstance(mark, Relation | Equivalence):
            return bool(set.intersection(*(links[end] for end in references_of(mark))))
        return isinstance(mark, Attribute) and (mark.target, mark.type) in attributes

    return (mark for mark in marks if not has_rival(mark))


def _with_origin(item: Item, first: Mark | None) -> Item:
    if first is None or item.origin == "hand":
        return replace(item, origin="hand")
    return replace(item, origin=first.origin, model=first.model, confidence=first.confidence)


def _ids_in_gold(items: Sequence[Item], now: Opinion, old: Opinion) -> dict[str, str]:
    in_gold = {name: key for key, name in reversed(old.names.items()) if " " not in key}
    taken, ids = {item.id for item in items}, {}
    for item in items:
        key = in_gold.pop(now.names.get(item.id, ""), None)
        if key and (key == item.id or key not in taken):
            ids[item.id] = key
    return ids


def _with_joined_sets(items: Sequence[Item], gold: Sequence[Item]) -> list[Item]:
    sets = [item for item in items if isinstance(item, Equivalence)]
    holders = {(item.type, member): item for item in sets for member in item.members}
    known = {(s.type, frozenset(s.members)): s for s in gold if isinstance(s, Equivalence)}
    taken = {item.id for item in items}
    joined = []
    for name, members in joined_sets(sets):
        same = known.get((name, frozenset(members)))
        new = replace(holders[name, members[0]], members=tuple(members))
        joined.append(same if same and (same.id == new.id or same.id not in taken) else new)
    return [*(item for item in items if not isinstance(item, Equivalence)), *joined]
