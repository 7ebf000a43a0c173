"""Growing a schema from other schemas and from data. Nothing declared is ever taken away."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import TypeVar

from msgspec.structs import replace

from mlcore.annotations import Attribute, Equivalence, Event, Item, Relation, Span, role_name
from mlcore.schema import (
    AttributeType,
    DrawnType,
    Ends,
    Overlap,
    RelationType,
    Role,
    Schema,
    SpanType,
)

SPAN_COLOURS = (
    "#7cc4f5", "#ffb866", "#86d69b", "#d3aef5", "#f7a1b5", "#f0d964", "#6fd6cd", "#f59c82",
    "#a9b4f7", "#bfd96c", "#e8a6dd", "#d1b391", "#9cc2c9", "#ffd1a3", "#b9e6b0", "#c4c8d1",
    "#4f9fe0", "#e08f3c", "#4fb06d", "#a878dc", "#e0708f", "#c2a92e", "#35aaa0", "#8f8a7c",
)  # fmt: skip
RELATION_COLOURS = (
    "#3f5fb5", "#b5472f", "#2f7d4f", "#8347b0", "#8a6410", "#1f7a85", "#b03a76", "#59616e",
)  # fmt: skip

Part = TypeVar("Part", SpanType, RelationType, AttributeType, Role)
Drawn = TypeVar("Drawn", bound=DrawnType)


def merge_schemas(base: Schema, other: Schema) -> Schema:
    """`base` with the types that only `other` has. Where both have one, `base` decides."""
    theirs = {attribute.name: attribute for attribute in other.attributes}
    attributes = tuple(_with_values(own, theirs.get(own.name)) for own in base.attributes)
    settled = {(line.file, line.section, line.name) for line in base.brat_settings}
    settings = (s for s in other.brat_settings if (s.file, s.section, s.name) not in settled)
    # Rules for overlaps must not narrow a schema in which any spans may overlap.
    overlaps = other.overlaps if base.overlaps or not base.spans else ()
    return Schema(
        spans=_with_new(base.spans, other.spans),
        relations=_with_new(base.relations, other.relations),
        attributes=_with_new(attributes, other.attributes),
        overlaps=tuple(dict.fromkeys((*base.overlaps, *overlaps))),
        brat_settings=(*base.brat_settings, *settings),
    )


def with_free_overlaps(schema: Schema, known: Schema) -> Schema:
    """Let the span types that are not `known` overlap anything, since no rule had them in mind."""
    new = tuple(span.name for span in schema.spans if not known.span_type(span.name))
    if not (schema.overlaps and new):
        return schema
    rules = Overlap(ends=Ends(sources=new)), Overlap(ends=Ends(targets=new))
    return replace(schema, overlaps=(*schema.overlaps, *rules))


def _with_values(own: AttributeType, other: AttributeType | None) -> AttributeType:
    """Values that were only seen never widen a list that someone declared, and a flag stays one."""
    if not other or not own.values or (other.inferred and not own.inferred):
        return own
    return replace(own, values=tuple(dict.fromkeys((*own.values, *other.values))))


def with_labels(schema: Schema, labels: Mapping[str, str]) -> Schema:
    """The schema with a label for each type whose name is not how its files spelled it."""

    def labelled(drawn: Drawn) -> Drawn:
        label = labels.get(drawn.name, drawn.name)
        return drawn if label == drawn.name else replace(drawn, label=drawn.label or label)

    spans, relations = map(labelled, schema.spans), map(labelled, schema.relations)
    return replace(schema, spans=tuple(spans), relations=tuple(relations))


def observe(schema: Schema, annotation_sets: Iterable[Sequence[Item] | None]) -> Schema:
    """The schema with every type in the data, and with the argument types seen there."""
    usage = _Usage()
    for items in annotation_sets:
        usage.count(items or ())
    schema = merge_schemas(schema, usage.new_types())
    return replace(
        schema,
        spans=tuple(usage.span_type(span) for span in schema.spans),
        relations=tuple(
            replace(relation, seen=tuple(sorted({*relation.seen, *usage.pairs[relation.name]})))
            for relation in schema.relations
        ),
    )


def with_colours_and_keys(schema: Schema, known: Schema | None = None) -> Schema:
    """Give each type a colour and a key of its own, except that `known` types stay as they are."""
    known = known or Schema()
    return replace(
        schema,
        spans=_dress(schema.spans, SPAN_COLOURS, {span.name for span in known.spans}),
        relations=_dress(schema.relations, RELATION_COLOURS, {r.name for r in known.relations}),
    )


class _Usage:
    """How types are used in the data. The commonest come first, and so get the best keys."""

    def __init__(self) -> None:
        self.spans: Counter[str] = Counter()
        self.relations: dict[str, RelationType] = {}
        self.pairs: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self.roles: dict[str, defaultdict[str, set[str]]] = {}
        self.values: defaultdict[str, set[str]] = defaultdict(set)

    def count(self, items: Sequence[Item]) -> None:
        types = {item.id: item.type for item in items}
        for item in items:
            match item:
                case Span():
                    self.spans[item.type] += 1
                case Event():
                    self.spans[item.type] += 1
                    roles = self.roles.setdefault(item.type, defaultdict(set))
                    for role, target in item.arguments:
                        roles[role_name(role)].add(types[target])
                case Relation():
                    if item.type not in self.relations:
                        self.relations[item.type] = RelationType(name=item.type, roles=item.roles)
                    self.pairs[item.type].add((types[item.source], types[item.target]))
                case Equivalence():
                    self.relations.setdefault(
                        item.type, RelationType(name=item.type, symmetric=True, transitive=True)
                    )
                    members = [types[member] for member in item.members]
                    self.pairs[item.type].update(permutations(set(members), 2))
                    self.pairs[item.type].update(
                        (name, name) for name in set(members) if members.count(name) > 1
                    )
                case Attribute():
                    self.values[item.type].add(item.value)

    def new_types(self) -> Schema:
        return Schema(
            spans=tuple(SpanType(name=name) for name, _ in self.spans.most_common()),
            relations=tuple(self.relations.values()),
            attributes=tuple(
                AttributeType(name=name, values=tuple(sorted(values - {""})), inferred=True)
                for name, values in self.values.items()
            ),
        )

    def span_type(self, span: SpanType) -> SpanType:
        if (seen := self.roles.get(span.name)) is None:
            return span
        # A declared role may itself end in a digit, as in Arg1.
        declared = {role_name(role.name) for role in span.roles}
        roles = (*span.roles, *(Role(name=name) for name in seen if name not in declared))
        roles = tuple(
            replace(role, seen=tuple(sorted({*role.seen, *seen.get(role_name(role.name), ())})))
            for role in roles
        )
        return replace(span, event=True, roles=roles)


def _with_new(parts: tuple[Part, ...], others: tuple[Part, ...]) -> tuple[Part, ...]:
    names: set[str] = {part.name for part in parts}
    return parts + tuple(part for part in others if part.name not in names)


def _dress(types: tuple[Drawn, ...], colours: Sequence[str], known: set[str]) -> tuple[Drawn, ...]:
    keys = {"": ""}
    for drawn in types:
        keys.setdefault(drawn.key, drawn.name)
    # Initials go out first, so that no type loses its own to another's second letter.
    for reach in (1, None):
        for drawn in types:
            if drawn.name not in known and drawn.name not in keys.values():
                letters = re.findall("[a-z0-9]", (drawn.name.lower() + "123456789")[:reach])
                keys.setdefault(next((c for c in letters if c not in keys), ""), drawn.name)
    key_of = {name: key for key, name in keys.items()}
    used = [drawn.colour for drawn in types]
    dressed = []
    for drawn in types:
        used.append(colour := drawn.colour or min(colours, key=used.count))
        dressed.append(replace(drawn, colour=colour, key=key_of.get(drawn.name, "")))
    return tuple(dressed)
