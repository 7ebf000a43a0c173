"""Several people's annotations on one text, cut into marks that can each be judged alone.

A mark is named by what it says, as a suggestion is. So two people who say the same have the same
name for it, and a reviewer's decision under that name outlasts changes to their work.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from mlcore.annotations import (
    Annotation,
    Equivalence,
    Event,
    Id,
    Item,
    Relation,
    Span,
    anchors_of,
    references_of,
    role_name,
)
from mlcore.diff import Extent, extent_of
from mlcore.links import LinkType, declared_role, is_symmetric, joined_sets
from mlcore.relabelling import without_repeats
from mlcore.schema import Schema
from mlcore.suggesting.suggestions import as_suggestions


class Role(Annotation, frozen=True, kw_only=True):
    """One argument of the event `source`."""

    source: Id
    target: Id


Mark = Item | Role
"""An event here has no arguments, and an equivalence has two members."""
Marks = Mapping[str, Mark]


class Opinion(NamedTuple):
    """`names` has the name of the mark for each item's id."""

    marks: dict[str, Mark]
    names: dict[str, str]


def opinion_of(text: str, items: Sequence[Item], schema: Schema) -> Opinion:
    plain, heirs = list(_in_one_form(text, items, schema)), None
    if _may_repeat(plain):
        plain, heirs = without_repeats(plain)
    marks: dict[str, Mark] = {}
    names = {}
    for old, named in zip(plain, as_suggestions(plain), strict=True):
        item = named if old.model is None else replace(named, model=old.model)
        names[old.id], marks[item.id] = item.id, item
        if isinstance(item, Event):
            marks[item.id] = replace(item, arguments=(), role_confidences=())
            marks.update((role.id, role) for role in _roles(item, schema))
    if heirs is not None:
        names = {key: names[heir] for key, heir in heirs.items() if heir in names}
    return Opinion(marks, names)


def agreed(opinions: Sequence[Marks]) -> dict[str, Mark]:
    first, *rest = opinions or [{}]
    lacking = {name for other in rest for name in first.keys() - other.keys()}
    return {name: mark for name, mark in first.items() if name not in lacking}


def said_by_anyone(opinions: Iterable[Marks]) -> dict[str, Mark]:
    found: dict[str, Mark] = {}
    for marks in opinions:
        found.update({name: mark for name, mark in marks.items() if name not in found})
    return found


def count_differences(opinions: Sequence[Marks]) -> int:
    """The marks that not all have. An event counts with its trigger."""
    common = agreed(opinions)
    return sum(
        name not in common and not (isinstance(mark, Event) and mark.trigger not in common)
        for name, mark in said_by_anyone(opinions).items()
    )


def _may_repeat(items: Sequence[Item]) -> bool:
    """A quick look, as few sets have anything for `without_repeats` to take out."""
    places: set[object] = set()
    for item in items:
        ends = item.fragments if isinstance(item, Span) else references_of(item)
        if len(ends) > 1 and len(set(ends)) < len(ends):
            return True
        places.add((item.type, ends))
    return len(places) < len(items)


def _in_one_form(text: str, items: Sequence[Item], schema: Schema) -> Iterator[Item]:
    anchors = anchors_of(items)

    def in_order(ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=lambda key: (extent_of(anchors[key], text), anchors[key].type))

    for item in items:
        if isinstance(item, Span):
            extent = extent_of(item, text)
            yield item if extent is item.fragments else replace(item, fragments=extent)
        elif isinstance(item, Relation) and is_symmetric(LinkType(item.type), schema):
            source, target = in_order((item.source, item.target))
            yield replace(item, source=source, target=target)
        elif not isinstance(item, Equivalence | Event):
            yield item

    def roles(event: Event) -> list[tuple[str, Extent]]:
        return sorted((role_name(r), extent_of(anchors[to], text)) for r, to in event.arguments)

    # Events on one trigger are named in their order, which must not be that of drawing them.
    yield from sorted((item for item in items if isinstance(item, Event)), key=roles)
    sets = [item for item in items if isinstance(item, Equivalence)]
    holders = {(item.type, member): item for item in sets for member in item.members}
    alone = {(item.type, frozenset(item.members)): item for item in sets}
    for name, members in joined_sets(sets):
        for pair in pairwise(in_order(members)):
            # A pair that already stands alone keeps its id, so that its name can be looked up.
            holder = holders[name, pair[1]]
            part = replace(holder, id=f"{holder.id} {pair[1]}")
            yield replace(alone.get((name, frozenset(pair)), part), members=pair)


def _roles(event: Event, schema: Schema) -> Iterator[Role]:
    for role, target in event.arguments:
        name = declared_role(schema, event.type, role)
        yield Role(id=f"role:{event.id}:{name}:{target}", type=name, source=event.id, target=target)
