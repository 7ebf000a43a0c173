"""Relations, equivalence sets and event roles, all seen as typed pairs of spans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, repeat

from mlcore.annotations import (
    Equivalence,
    Event,
    Item,
    Relation,
    Span,
    anchors_of,
    free_ids,
    role_name,
)
from mlcore.schema import Role, Schema


@dataclass(frozen=True, slots=True, order=True)
class LinkType:
    """A relation type or an event role. A schema may use one name for both."""

    name: str
    role: bool = False


@dataclass(frozen=True, slots=True)
class Link:
    """An event stands here as its trigger. A `symmetric` link has no direction."""

    type: LinkType
    source: Span
    target: Span
    symmetric: bool = False
    confidence: float | None = None


def links_of(items: Sequence[Item], schema: Schema) -> list[Link]:
    """Every link among the items. An equivalence set gives each pair of its members."""
    anchors = anchors_of(items)
    links = []
    for item in items:
        if isinstance(item, Relation):
            kind = LinkType(item.type)
            ends = anchors[item.source], anchors[item.target]
            links.append(Link(kind, *ends, is_symmetric(kind, schema), item.confidence))
        elif isinstance(item, Event):
            for (role, target), confidence in zip(item.arguments, _confidences(item), strict=False):
                name = declared_role(schema, item.type, role)
                ends = anchors[item.id], anchors[target]
                links.append(Link(LinkType(name, role=True), *ends, confidence=confidence))
    for name, members in joined_sets(item for item in items if isinstance(item, Equivalence)):
        pairs = combinations((anchors[member] for member in members), 2)
        links.extend(Link(LinkType(name), *pair, symmetric=True) for pair in pairs)
    return links


def declared_role(schema: Schema, event_type: str, role: str) -> str:
    """Without a repeat's number, though a declared role may itself end in one, as Arg1 does."""
    return role if _find_role(schema, event_type, role) else role_name(role)


def is_symmetric(kind: LinkType, schema: Schema) -> bool:
    relation = schema.relation_type(kind.name)
    return not kind.role and relation is not None and relation.symmetric


def is_allowed(kind: LinkType, source: str, target: str, schema: Schema) -> bool:
    """Whether the schema has this type of link, and lets it join spans of these types."""
    if kind.role:
        role = _find_role(schema, source, kind.name)
        return role is not None and role.allows(target)
    relation = schema.relation_type(kind.name)
    return relation is not None and relation.allows(source, target)


def within_role_limits(links: Iterable[Link], schema: Schema) -> list[Link]:
    """The links without those, the least confident, that fill a role more often than it may be."""
    filled: Counter[tuple[str, LinkType]] = Counter()
    kept = []
    for link in sorted(links, key=lambda link: -(link.confidence or 0)):
        role = _find_role(schema, link.source.type, link.type.name) if link.type.role else None
        filled[link.source.id, link.type] += 1
        if role is None or role.most is None or filled[link.source.id, link.type] <= role.most:
            kept.append(link)
    return kept


def suggested_items(
    spans: Sequence[Span], links: Iterable[Link], schema: Schema
) -> tuple[Item, ...]:
    """The spans, an event for each trigger, and the links as the schema stores them.

    Each equivalence is a set of two, so that it can be judged alone. Sets that share a member
    mean one larger set, here as in brat.
    """
    taken = {span.id for span in spans}
    event_ids, relation_ids, set_ids = (free_ids(prefix, taken) for prefix in "ER*")
    event_types = {span_type.name for span_type in schema.spans if span_type.event}
    triggers = [span for span in spans if span.type in event_types]
    ids = {span.id: span.id for span in spans} | {span.id: next(event_ids) for span in triggers}

    roles: dict[str, list[Link]] = defaultdict(list)
    relations: list[Item] = []
    for link in sorted(links, key=lambda link: (link.source.start, link.target.start)):
        source, target = ids[link.source.id], ids[link.target.id]
        relation_type = schema.relation_type(link.type.name)
        if link.type.role:
            roles[link.source.id].append(link)
        elif relation_type and relation_type.equivalence:
            relations.append(
                Equivalence(
                    id=next(set_ids),
                    type=link.type.name,
                    members=(source, target),
                    origin="suggested",
                    confidence=link.confidence,
                )
            )
        elif relation_type:
            relations.append(
                Relation(
                    id=next(relation_ids),
                    type=link.type.name,
                    source=source,
                    target=target,
                    roles=relation_type.roles,
                    origin="suggested",
                    confidence=link.confidence,
                )
            )
    events = (_event(trigger, roles[trigger.id], ids) for trigger in triggers)
    return (*spans, *events, *relations)


def _event(trigger: Span, roles: Sequence[Link], ids: dict[str, str]) -> Event:
    repeats: Counter[str] = Counter()
    arguments = []
    for link in roles:
        name = link.type.name
        repeats[name] += 1
        numbered = repeats[name] > 1 and role_name(name) == name
        arguments.append((f"{name}{repeats[name]}" if numbered else name, ids[link.target.id]))
    return Event(
        id=ids[trigger.id],
        type=trigger.type,
        trigger=trigger.id,
        arguments=tuple(arguments),
        origin="suggested",
        confidence=trigger.confidence if trigger.origin == "suggested" else 1.0,
        role_confidences=tuple(link.confidence or 0.0 for link in roles),
    )


def _confidences(event: Event) -> Iterable[float | None]:
    return chain(event.role_confidences, repeat(event.confidence))


def _find_role(schema: Schema, event_type: str, name: str) -> Role | None:
    span_type = schema.span_type(event_type)
    roles = span_type.roles if span_type and span_type.event else ()
    return next((role for role in roles if role.name == name), None)


def joined_sets(sets: Iterable[Equivalence]) -> list[tuple[str, list[str]]]:
    """Each type and its members, where sets of one type that share a member are one set."""
    groups: dict[tuple[str, str], list[str]] = {}
    for item in sets:
        known = (groups.get((item.type, member), [member]) for member in item.members)
        joined = list(dict.fromkeys(member for group in known for member in group))
        groups.update({(item.type, member): joined for member in joined})
    return [(name, group) for (name, member), group in groups.items() if member == group[0]]
