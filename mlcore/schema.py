"""The types that a project marks, and which of them may be linked.

`allowed` is what someone declared, and only that forbids a link; empty means anything. `seen` is
what the data holds: it ranks a picker's choices and limits a model's candidates.
"""

from typing import Annotated, Literal

import msgspec

from mlcore.annotations import Annotation, Equivalence, Event, Name, Relation, Span

Colour = Annotated[str, msgspec.Meta(pattern=r"^(#[0-9a-f]{6})?\Z")]
Key = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9]?\Z")]
Line = Annotated[str, msgspec.Meta(pattern=r"^[^\r\n]*\Z")]


class SchemaPart(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Ends(SchemaPart, frozen=True, kw_only=True):
    """Any of `sources` may point to any of `targets`. An empty side takes every type."""

    sources: tuple[Name, ...] = ()
    targets: tuple[Name, ...] = ()

    def fit(self, source: str, target: str) -> bool:
        return source in (self.sources or (source,)) and target in (self.targets or (target,))


class Role(SchemaPart, frozen=True, kw_only=True):
    name: Name
    allowed: tuple[Name, ...] = ()
    seen: tuple[Name, ...] = ()
    least: int = 0
    most: int | None = None

    def allows(self, target: str) -> bool:
        return not self.allowed or target in self.allowed


class DrawnType(SchemaPart, frozen=True, kw_only=True):
    """`label` is shown in place of the name, and `short` where room is scarce.

    `parents` is its path in brat's hierarchy, where a heading that is no type starts with "!".
    A `retired` type stays on its annotations, and is no longer offered or suggested.
    """

    name: Name
    label: str = ""
    short: str = ""
    colour: Colour = ""
    key: Key = ""
    parents: tuple[Name, ...] = ()
    retired: bool = False


class SpanType(DrawnType, frozen=True, kw_only=True):
    """A span of an `event` type is the trigger of an event with the same type."""

    event: bool = False
    roles: tuple[Role, ...] = ()


class RelationType(DrawnType, frozen=True, kw_only=True):
    symmetric: bool = False
    transitive: bool = False
    roles: tuple[Name, Name] = ("Arg1", "Arg2")
    allowed: tuple[Ends, ...] = ()
    seen: tuple[tuple[Name, Name], ...] = ()

    @property
    def equivalence(self) -> bool:
        """Whether instances are stored as equivalence sets instead of pairs."""
        return self.symmetric and self.transitive

    def allows(self, source: str, target: str) -> bool:
        return not self.allowed or any(
            ends.fit(source, target) or (self.symmetric and ends.fit(target, source))
            for ends in self.allowed
        )


class AttributeType(SchemaPart, frozen=True, kw_only=True):
    """With no `values` it is a flag. With no `targets` it fits every type.

    The values of an `inferred` one were only seen in data, so more data may add to them.
    """

    name: Name
    targets: tuple[Name, ...] = ()
    values: tuple[str, ...] = ()
    default: str = ""
    inferred: bool = False


class Overlap(SchemaPart, frozen=True, kw_only=True):
    """The `ends.sources` may lie in, equal or cross the `ends.targets`. No `ways` means all."""

    ends: Ends
    ways: tuple[Literal["contain", "equal", "cross"], ...] = ()


class BratSetting(SchemaPart, frozen=True, kw_only=True):
    """A line of brat's configuration that only brat acts on, kept for an export."""

    file: Literal["visual.conf", "kb_shortcuts.conf", "tools.conf"]
    section: Line
    name: Line
    value: Line


class Schema(SchemaPart, frozen=True, kw_only=True):
    spans: tuple[SpanType, ...] = ()
    relations: tuple[RelationType, ...] = ()
    attributes: tuple[AttributeType, ...] = ()
    # With no rule, any spans may overlap.
    overlaps: tuple[Overlap, ...] = ()
    brat_settings: tuple[BratSetting, ...] = ()

    def span_type(self, name: str) -> SpanType | None:
        return next((span for span in self.spans if span.name == name), None)

    def relation_type(self, name: str) -> RelationType | None:
        return next((relation for relation in self.relations if relation.name == name), None)

    def has_type_of(self, item: Annotation) -> bool:
        """Attributes, references and notes need no declaration."""
        if isinstance(item, Span | Event):
            return self.span_type(item.type) is not None
        if isinstance(item, Relation | Equivalence):
            return self.relation_type(item.type) is not None
        return True

    def in_use(self) -> "Schema":
        """Without the retired types."""
        spans = tuple(one for one in self.spans if not one.retired)
        relations = tuple(one for one in self.relations if not one.retired)
        return msgspec.structs.replace(self, spans=spans, relations=relations)

    def has_links(self) -> bool:
        return bool(self.relations) or any(span.roles for span in self.spans)

    def type_names(self) -> frozenset[str]:
        """The span types, relation types and roles: all that gold can be complete for."""
        roles = (role.name for span in self.spans for role in span.roles)
        return frozenset(drawn.name for drawn in (*self.spans, *self.relations)).union(roles)
