"""Suggesting links for the spans that a person has added or fixed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import msgspec

from mlcore.annotations import Event, Item, Span, spans_of
from mlcore.edits import Entry, items_of
from mlcore.links import Link, links_of
from mlcore.schema import Schema
from mlcore.suggesting.hints import LinkHint
from mlcore.suggesting.suggestions import link_name, span_name


class OfferedLink(msgspec.Struct, frozen=True, omit_defaults=True):
    """A relation, an equivalence of two, or one role. Its id is a hash of what it says.

    Its ends are the ids of the person's own items, or of suggestions that are still open.
    """

    kind: Literal["relation", "equivalence", "role"]
    id: str
    type: str
    origin: str
    model: int
    confidence: float | None
    source: str = ""
    target: str = ""
    members: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()


class OwnLinks(msgspec.Struct, frozen=True):
    """`replaced` are the ids of the version's first links to those spans that it now drops."""

    items: Sequence[OfferedLink] = ()
    replaced: Sequence[str] = ()
    hints: Sequence[LinkHint] = ()


def made_spans(entries: Iterable[Entry], model: int) -> list[Span]:
    """The person's spans, less those that they took from this version as they were."""
    return [
        span
        for span in spans_of(entries)
        if span.model != model or span.origin not in ("accepted", "bulk-accepted")
    ]


class Standing:
    """A document's spans as a person sees them: their own, and the suggestions still open."""

    def __init__(self, entries: Mapping[str, Entry], suggested: Sequence[Item]) -> None:
        self._own, self._suggested = items_of(entries.values()), suggested
        own = {span_name(span): span for span in spans_of(self._own)}
        offered = {span.id: span for span in spans_of(suggested)}
        self.new = {span.id for name, span in own.items() if name not in offered}
        # The id that stands for each suggested span now: a twin's, or its own if it was corrected.
        self._now = {name: own[name].id if name in own else name for name in offered}
        undecided = (span for name, span in offered.items() if name not in entries)
        self.spans = [*own.values(), *(span for span in undecided if span.id not in own)]

    def offer(
        self, links: Iterable[Link], hints: Sequence[LinkHint], model: int, schema: Schema
    ) -> OwnLinks:
        """Those of the links that join a new span and say something new."""
        linked = {frozenset((k.source.id, k.target.id)) for k in links_of(self._own, schema)}
        first = {
            frozenset((self._now[link.source.id], self._now[link.target.id])): link
            for link in links_of(self._suggested, schema)
        }
        events = (item for item in (*self._suggested, *self._own) if isinstance(item, Event))
        types = {span.id: span.type for span in self.spans}
        labels = {e.trigger: e.id for e in events if types.get(e.trigger) == e.type}
        items = []
        for link in links:
            ends = link.source.id, link.target.id
            if self.new.isdisjoint(ends) or frozenset(ends) in linked:
                continue
            old = first.get(frozenset(ends))
            if (
                old
                and old.type == link.type
                and (old.symmetric or self._now[old.source.id] == ends[0])
            ):
                del first[frozenset(ends)]
                continue
            source, target = (labels.get(end, end) for end in ends)
            items.append(_offered(link, source, target, model, schema))
        # A link that followed a corrected span, and is not found again, is nearly always wrong.
        dropped = (old for pair, old in first.items() if pair & self.new and pair <= types.keys())
        return OwnLinks(items, [link_name(old, schema) for old in dropped], hints)


def _offered(link: Link, source: str, target: str, model: int, schema: Schema) -> OfferedLink:
    basics = link_name(link, schema), link.type.name, "suggested", model, link.confidence
    relation = schema.relation_type(link.type.name)
    if link.type.role or relation is None:
        return OfferedLink("role", *basics, source, target)
    if relation.equivalence:
        return OfferedLink("equivalence", *basics, members=(source, target))
    return OfferedLink("relation", *basics, source, target, roles=relation.roles)
