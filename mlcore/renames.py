"""Types that have a new name, or were merged into another."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import product
from typing import Literal, TypeVar

import msgspec
from msgspec.structs import replace

from mlcore.annotations import Annotation, Attribute, Equivalence, Event, Item, Relation, Span
from mlcore.edits import Rejection
from mlcore.relabelling import without_repeats
from mlcore.schema import Ends, RelationType, Schema, SpanType
from mlcore.suggesting.hints import Hints, LinkHint

Section = Literal["spans", "relations", "attributes"]
Typed = TypeVar("Typed", bound=Annotation)


class Renames(msgspec.Struct, frozen=True, omit_defaults=True):
    """The present name for each former one."""

    spans: dict[str, str] = {}
    relations: dict[str, str] = {}
    attributes: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self.spans or self.relations or self.attributes)

    def then(self, section: Section, old: str, new: str) -> "Renames":
        """With one more. A former name that was given out again keeps its first meaning."""
        names: dict[str, str] = getattr(self, section)
        later = {old: new} | {first: new if now == old else now for first, now in names.items()}
        return replace(self, **{section: later})

    def span(self, name: str) -> str:
        return self.spans.get(name, name)

    def entry(self, entry: Typed) -> Typed:
        names = {}
        if isinstance(entry, Span | Event):
            names = self.spans
        elif isinstance(entry, Relation | Equivalence):
            names = self.relations
        elif isinstance(entry, Attribute):
            names = self.attributes
        elif isinstance(entry, Rejection):
            names = self.relations | self.spans
        return replace(entry, type=names[entry.type]) if entry.type in names else entry

    def items(self, items: Iterable[Item]) -> list[Item]:
        """Two that a merge makes the same become one."""
        renamed = [self.entry(item) for item in items]
        return without_repeats(renamed)[0] if self else renamed

    def hints(self, hints: Hints) -> Hints:
        spans = [(start, end, self.span(name), chance) for start, end, name, chance in hints.spans]
        nestings = hints.nestings and [(self.span(a), self.span(b)) for a, b in hints.nestings]
        return Hints(spans, self.link_hints(hints.links), nestings)

    def link_hints(self, hints: Iterable[LinkHint]) -> list[LinkHint]:
        return [
            (a, b, self.span(source), c, d, self.span(target), self.relations.get(name, name))
            for a, b, source, c, d, target, name in hints
        ]

    def in_rules(self, schema: Schema) -> Schema:
        """The schema with the present names wherever a rule names a span type."""
        return _with_span_names(schema, lambda name: [self.span(name)])

    def as_before(self, schema: Schema) -> Schema:
        """Today's types and rules, under the names that a model from before the renames knows."""
        # With no name left, a rule would allow every type.
        schema = _with_span_names(schema, lambda name: _former(name, self.spans) or [name])
        spans = (replace(t, name=old) for t in schema.spans for old in _former(t.name, self.spans))
        relations = (
            replace(one, name=old)
            for one in schema.relations
            for old in _former(one.name, self.relations)
        )
        return replace(schema, spans=tuple(spans), relations=tuple(relations))


class Rename(msgspec.Struct, frozen=True):
    """One in a project's log. Until it is `done`, some annotations may have the old name."""

    section: Section
    old: str
    new: str
    at: datetime
    done: bool = False


def renames_since(log: Iterable[Rename], moment: datetime) -> Renames:
    """For annotations as they were then."""
    found = Renames()
    for one in (one for one in log if one.at > moment):
        found = found.then(one.section, one.old, one.new)
    return found


def former_names(log: Sequence[Rename], schema: Schema) -> Renames:
    """The latest meaning of each name that no type has now, or only one that is on its way out."""
    found = Renames()
    for one in log:
        getattr(found, one.section).pop(one.old, None)
        found = found.then(one.section, one.old, one.new)
    for one in {(one.section, one.old): one for one in log}.values():
        holder = next((t for t in getattr(schema, one.section) if t.name == one.old), None)
        if holder and (one.done or not getattr(holder, "retired", True)):
            del getattr(found, one.section)[one.old]
    return found


def _former(name: str, names: dict[str, str]) -> list[str]:
    earlier = [old for old, new in names.items() if new == name]
    return earlier if name in names else [name, *earlier]


def _with_span_names(schema: Schema, names_for: Callable[[str], list[str]]) -> Schema:
    def names(old: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(new for name in old for new in names_for(name)))

    def ends(one: Ends) -> Ends:
        return Ends(sources=names(one.sources), targets=names(one.targets))

    def span_type(one: SpanType) -> SpanType:
        roles = (replace(r, allowed=names(r.allowed), seen=names(r.seen)) for r in one.roles)
        return replace(one, roles=tuple(roles), parents=names(one.parents))

    def relation_type(one: RelationType) -> RelationType:
        seen = {pair for a, b in one.seen for pair in product(names_for(a), names_for(b))}
        allowed = dict.fromkeys(map(ends, one.allowed))
        return replace(one, allowed=tuple(allowed), seen=tuple(sorted(seen)))

    return replace(
        schema,
        spans=tuple(map(span_type, schema.spans)),
        relations=tuple(map(relation_type, schema.relations)),
        attributes=tuple(replace(one, targets=names(one.targets)) for one in schema.attributes),
        overlaps=tuple(replace(one, ends=ends(one.ends)) for one in schema.overlaps),
    )
