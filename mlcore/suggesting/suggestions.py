"""Naming suggestions by what they say, so that a decision outlasts the model that made them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from mlcore.annotations import (
    Attribute,
    Equivalence,
    Event,
    Item,
    Note,
    Reference,
    Relation,
    Span,
    depth_of,
    references_of,
    with_ids,
)
from mlcore.links import Link, suggested_items
from mlcore.schema import Schema


def as_suggestions(items: Sequence[Item], model: int | None = None) -> list[Item]:
    """The items under ids that depend only on their content."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for item in sorted(items, key=depth_of):
        name = _digest((type(item).__name__, item.type, _content(item, names)))
        # Identical twins are legal in brat, and each may have links of its own.
        while name in taken:
            name = _digest(name)
        names[item.id] = name
        taken.add(name)
    return [replace(with_ids(item, names.__getitem__), model=model) for item in items]


def span_name(span: Span) -> str:
    """The id that a span would have as a suggestion."""
    return as_suggestions([span])[0].id


def link_name(link: Link, schema: Schema) -> str:
    """The id that a link would have as a suggestion. A role's is the one that the editor gives."""
    if link.type.role:
        return f"role:{span_name(link.source)}:{link.type.name}:{span_name(link.target)}"
    return as_suggestions(suggested_items([link.source, link.target], [link], schema))[-1].id


def renamed_decision(key: str, names: Mapping[str, str]) -> str:
    """A decision's id once suggestions have these new names. A role's is made of its ends' ids."""
    return ":".join(names.get(part, part) for part in key.split(":"))


def within_schema(items: Iterable[Item], schema: Schema) -> list[Item]:
    """The items that the schema still allows, less those that would point at nothing."""
    items = list(items)
    types = {item.id: item.type for item in items}
    kept = [i for i in items if schema.has_type_of(i) and not _is_forbidden(i, types, schema)]
    while len(kept) < len(items):
        items, ids = kept, {item.id for item in kept}
        kept = [item for item in items if ids.issuperset(references_of(item))]
    return kept


def _is_forbidden(item: Item, types: dict[str, str], schema: Schema) -> bool:
    """A rule may be newer than a model's link. An imported link is left for a person to judge."""
    relation = schema.relation_type(item.type)
    if item.origin != "suggested" or not relation or not isinstance(item, Relation | Equivalence):
        return False
    source, *targets = (types.get(key, "") for key in references_of(item))
    return not all(relation.allows(source, target) for target in targets)


def _content(item: Item, names: dict[str, str]) -> object:
    match item:
        case Span():
            return sorted(item.fragments)
        case Event():
            # Not its arguments: they can form a cycle, and they vary between model versions.
            return names[item.trigger]
        case Relation():
            return names[item.source], names[item.target]
        case Equivalence():
            return sorted(names[member] for member in item.members)
        case Attribute():
            return names[item.target], item.value
        case Reference():
            return names[item.target], item.database, item.key
        case Note():
            return names[item.target], item.text


def _digest(content: object) -> str:
    return "s" + hashlib.blake2b(msgspec.json.encode(content), digest_size=6).hexdigest()
