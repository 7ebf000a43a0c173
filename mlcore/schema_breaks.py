"""Finding the annotations that break what a schema declares. They are reported, never dropped."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from mlcore.annotations import (
    Attribute,
    Equivalence,
    Event,
    Item,
    Relation,
    Span,
    role_name,
    spans_of,
)
from mlcore.schema import Overlap, Schema


class Rules:
    def __init__(self, schema: Schema) -> None:
        self.overlaps = schema.overlaps
        self.roles = {span.name: {role.name: role for role in span.roles} for span in schema.spans}
        self.relations = {relation.name: relation for relation in schema.relations}
        self.attributes = {attribute.name: attribute for attribute in schema.attributes}

    def breaks(self, items: Sequence[Item]) -> Iterator[tuple[int, str]]:
        """The index of each item that breaks a rule, and how it does."""
        types = {item.id: item.type for item in items}
        overlaps = dict(_forbidden_overlaps(items, self.overlaps)) if self.overlaps else {}
        for index, item in enumerate(items):
            found = overlaps.get(item.id) if isinstance(item, Span) else self._fault(item, types)
            if found:
                yield index, found

    def _fault(self, item: Item, types: Mapping[str, str]) -> str | None:
        match item:
            case Relation():
                return self._link_fault(item.type, [(types[item.source], types[item.target])])
            case Equivalence():
                kinds = sorted({types[member] for member in item.members})
                return self._link_fault(
                    item.type, list(permutations(kinds, 2)) or [(kinds[0],) * 2]
                )
            case Event():
                return self._event_fault(item, types)
            case Attribute() if declared := self.attributes.get(item.type):
                owner = types[item.target]
                if owner not in (declared.targets or (owner,)):
                    return f"{item.type} is not allowed on {owner}"
                if item.value not in (declared.values or ("",)):
                    return f"{item.type} cannot have the value “{item.value[:40]}”"
        return None

    def _link_fault(self, name: str, pairs: Sequence[tuple[str, str]]) -> str | None:
        relation = self.relations.get(name)
        for source, target in pairs:
            if relation and not relation.allows(source, target):
                return f"{name} is not allowed from {source} to {target}"
        return None

    def _event_fault(self, event: Event, types: Mapping[str, str]) -> str | None:
        roles, used = self.roles.get(event.type, {}), Counter[str]()
        for name, target in event.arguments:
            if role := roles.get(name) or roles.get(role_name(name)):
                used[role.name] += 1
                if not role.allows(types[target]):
                    return f"{role.name} is not allowed from {event.type} to {types[target]}"
        for role in roles.values():
            if used[role.name] < role.least:
                return f"{event.type} needs at least {role.least} {role.name}"
            if role.most is not None and used[role.name] > role.most:
                return f"{event.type} takes at most {role.most} {role.name}"
        return None


def _forbidden_overlaps(
    items: Sequence[Item], rules: Sequence[Overlap]
) -> Iterator[tuple[str, str]]:
    """As in brat, the rules are for entities. The triggers of events may overlap anything."""
    triggers = {item.trigger for item in items if isinstance(item, Event)}
    spans = (span for span in spans_of(items) if span.id not in triggers)
    extents = sorted(((span.start, span.end, span) for span in spans), key=lambda e: (e[0], -e[1]))
    # Of the earlier spans of a type, the one that reaches furthest stands for all.
    furthest: dict[str, tuple[int, int]] = {}
    for start, end, span in extents:
        for kind, (other_start, other_end) in furthest.items():
            same = (other_start, other_end) == (start, end)
            way = "equal" if same else "contain" if end <= other_end else "cross"
            if start < other_end and not any(_allows(r, span.type, kind, way) for r in rules):
                yield span.id, f"{span.type} may not overlap {kind} in this way"
        if end >= furthest.get(span.type, (0, 0))[1]:
            furthest[span.type] = start, end


def _allows(rule: Overlap, inner: str, outer: str, way: str) -> bool:
    fits = rule.ends.fit(inner, outer) or (way != "contain" and rule.ends.fit(outer, inner))
    return fits and way in (rule.ways or (way,))


def differences(kept: Schema, other: Schema) -> list[str]:
    """The types, and overlaps, for which `other` declares rules that are not those of `kept`."""

    def rules(schema: Schema) -> Iterator[tuple[tuple[str, str], set[object]]]:
        for span in schema.spans:
            roles = ((r.name, frozenset(r.allowed), r.least, r.most) for r in span.roles)
            yield (
                ("span", span.name),
                {role for role in roles if role[1:] != (frozenset(), 0, None)},
            )
        for relation in schema.relations:
            ends = {(frozenset(e.sources), frozenset(e.targets)) for e in relation.allowed}
            yield ("relation", relation.name), {*ends, *(["symmetric"] * relation.symmetric)}
        for attribute in schema.attributes:
            yield ("attribute", attribute.name), set(attribute.targets)

    own = dict(rules(kept))
    names = [key[1] for key, declared in rules(other) if declared and declared != own.get(key)]
    return names if set(other.overlaps) <= set(kept.overlaps) else [*names, "overlaps"]
