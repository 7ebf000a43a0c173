"""Changes to many items at once that leave none pointing at nothing."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from mlcore.annotations import (
    Equivalence,
    Event,
    Item,
    Span,
    depth_of,
    free_ids,
    references_of,
    with_ids,
)
from mlcore.schema import SpanType


def without_repeats(items: Sequence[Item]) -> tuple[list[Item], dict[str, str]]:
    """Of items that say the same, the first stays and takes the others' links.

    Also gives, for each id, the id that now stands for it.
    """
    heirs: dict[str, str] = {}
    firsts: dict[Item, str] = {}
    for item in sorted(items, key=depth_of):
        moved = with_ids(item, lambda key: heirs.get(key, key))
        content = replace(moved, id="", origin="hand", model=None, confidence=None)
        heirs[item.id] = firsts.setdefault(content, item.id)
    kept = (with_ids(item, heirs.__getitem__) for item in items if heirs[item.id] == item.id)
    return [item for item in map(_distinct_ends, kept) if item], heirs


def without(items: Iterable[Item], ids: Collection[str]) -> list[Item]:
    """Less these, and less all that cannot stand without them."""
    kept, gone = list(items), set(ids)
    while gone:
        rest = {item.id: _surviving(item, gone) for item in kept if item.id not in gone}
        gone = {key for key, item in rest.items() if item is None}
        kept = [item for item in rest.values() if item]
    return kept


def with_type(items: Sequence[Item], span: Span, wanted: SpanType) -> list[Item]:
    """The span, new or not, with this type. Links follow if it becomes or stops being an event."""
    origin = "corrected" if span.origin.endswith("accepted") else span.origin
    by_id = {item.id: item for item in items}
    by_id[span.id] = replace(span, type=wanted.name, origin=origin)
    events = [item for item in items if isinstance(item, Event) and item.trigger == span.id]
    if wanted.event and events:
        by_id.update((event.id, replace(event, type=wanted.name)) for event in events)
        return list(by_id.values())
    if wanted.event:
        event = Event(id=next(free_ids("E", by_id)), type=wanted.name, trigger=span.id)
        moved = (_pointing_at(item, {span.id}, event.id) for item in by_id.values())
        return [*moved, event]
    ids = {event.id for event in events}
    return [_pointing_at(item, ids, span.id) for key, item in by_id.items() if key not in ids]


def _pointing_at(item: Item, old: Collection[str], new: str) -> Item:
    return replace(with_ids(item, lambda key: new if key in old else key), id=item.id)


def _distinct_ends(item: Item) -> Item | None:
    if isinstance(item, Event):
        distinct = tuple(dict.fromkeys(item.arguments))
        return item if distinct == item.arguments else replace(item, arguments=distinct)
    if isinstance(item, Equivalence):
        members = tuple(dict.fromkeys(item.members))
        return replace(item, members=members) if len(members) > 1 else None
    return item


def _surviving(item: Item, gone: set[str]) -> Item | None:
    if gone.isdisjoint(references_of(item)):
        return item
    if isinstance(item, Event) and item.trigger not in gone:
        arguments = tuple(one for one in item.arguments if one[1] not in gone)
        return replace(item, arguments=arguments, role_confidences=())
    if isinstance(item, Equivalence):
        members = tuple(key for key in item.members if key not in gone)
        return _distinct_ends(replace(item, members=members))
    return None
