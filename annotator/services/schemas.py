"""Changing a project's schema without stranding any annotation."""

from collections.abc import Callable

import msgspec
from django.db import transaction
from msgspec.structs import replace

from annotator.models import AnnotationSet, Project
from annotator.models.documents import decode_entries
from mlcore.annotations import Attribute, Equivalence, Event, Item, Relation, Span
from mlcore.errors import UserError
from mlcore.renames import Section
from mlcore.schema import AttributeType, DrawnType, RelationType, Schema, SpanType
from mlcore.schema_growth import with_colours_and_keys

Type = SpanType | RelationType | AttributeType
SECTIONS: dict[type[Type], Section] = {
    SpanType: "spans",
    RelationType: "relations",
    AttributeType: "attributes",
}
_ITEM_KINDS: dict[type[Type], tuple[type[Item], ...]] = {
    SpanType: (Span, Event),
    RelationType: (Relation, Equivalence),
    AttributeType: (Attribute,),
}


@transaction.atomic
def change(project: Project, edit: Callable[[Schema], Schema]) -> None:
    """Apply `edit` to the latest schema. New types get a colour and a key."""
    old = project.locked().schema
    new = with_colours_and_keys(edit(old), known=old)
    project.schema_json = msgspec.json.encode(new).decode()
    if new != old:
        project.save(update_fields=["schema_json"])


def save_type(project: Project, saved: Type, *, is_new: bool) -> None:
    section = SECTIONS[type(saved)]

    def edit(schema: Schema) -> Schema:
        types = {other.name: other for other in getattr(schema, section)}
        if is_new and saved.name in types:
            raise UserError(f"There is already a type called {saved.name}.")
        if isinstance(saved, DrawnType) and saved.key:
            for other in types.values():
                if other.key == saved.key and other.name != saved.name:
                    raise UserError(f"The key {saved.key} is taken by {other.name}.")
        return replace(schema, **{section: tuple((types | {saved.name: saved}).values())})

    change(project, edit)


def remove_type(project: Project, removed: Type) -> None:
    section = SECTIONS[type(removed)]

    def edit(schema: Schema) -> Schema:
        if isinstance(removed, SpanType) and (holder := _constraint_on(schema, removed.name)):
            raise UserError(f"{holder} names {removed.name} as an argument. Change that first.")
        kept = tuple(other for other in getattr(schema, section) if other.name != removed.name)
        if document := first_use(project, removed):
            raise UserError(f"{removed.name} is used in {document}, so it cannot be removed.")
        return replace(schema, **{section: kept})

    change(project, edit)


def _constraint_on(schema: Schema, name: str) -> str | None:
    holders: tuple[Type, ...] = (
        *(r for r in schema.relations if any(name in (*e.sources, *e.targets) for e in r.allowed)),
        *(s for s in schema.spans if s.name != name and any(name in r.allowed for r in s.roles)),
        *(attribute for attribute in schema.attributes if name in attribute.targets),
    )
    return holders[0].name if holders else None


def first_use(project: Project, used: Type) -> str | None:
    name, kinds = used.name, _ITEM_KINDS[type(used)]
    mention = f'"type":{msgspec.json.encode(name).decode()}'
    # Also in deleted documents, which may be restored.
    sets = AnnotationSet.with_drafts.filter(
        document__project=project, document__corrected_to=None, entries_json__contains=mention
    )
    for document, stored in sets.values_list("document__name", "entries_json").iterator(100):
        entries = decode_entries(stored).values()
        if any(isinstance(entry, kinds) and entry.type == name for entry in entries):
            return document
    return None
