"""A project's types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

from annotator.api import jobs
from annotator.api.endpoints import endpoint
from annotator.api.protocol import Input, valid
from annotator.forms.schema import TYPE_FORMS, NameForm
from annotator.models import Role
from annotator.services import lookups, renaming, schemas
from annotator.services.access import Member
from mlcore.errors import UserError
from mlcore.renames import Section
from mlcore.schema import AttributeType, Ends, Schema
from mlcore.schema_growth import merge_schemas
from mlcore.schema_templates import TEMPLATES

# The field of each kind of type that its form takes as rows.
_ROWS = {"spans": "roles", "relations": "allowed"}
_FEW = msgspec.Meta(max_length=1000)


class Named(Input):
    name: str


class EventRole(Input):
    """With no `allowed` span types, any may fill it."""

    name: str
    allowed: list[str] = []


class TypeFields(Input, kw_only=True):
    """Spans and relations have a `label`, `short`, `colour` and `key`.

    Spans also have `event` and `roles`, and relations `symmetric`, `transitive` and `allowed`.
    Attributes have `values` and `targets`.
    """

    label: str | UnsetType = UNSET
    short: str | UnsetType = UNSET
    colour: str | UnsetType = UNSET
    key: str | UnsetType = UNSET
    event: bool | UnsetType = UNSET
    roles: Annotated[list[EventRole], _FEW] | UnsetType = UNSET
    symmetric: bool | UnsetType = UNSET
    transitive: bool | UnsetType = UNSET
    allowed: Annotated[list[Ends], _FEW] | UnsetType = UNSET
    values: list[Annotated[str, msgspec.Meta(pattern=r"^[^,|]*\Z")]] | UnsetType = UNSET
    targets: list[str] | UnsetType = UNSET


class NewType(TypeFields):
    name: str


class Renaming(Input):
    """To `merge` is to give its annotations to the type that is called `to`."""

    to: str
    merge: bool = False


class Retiring(Input):
    retired: bool = True


class TemplateChoice(Input):
    template: str


@endpoint(Role.ANNOTATOR)
def fetch(member: Member) -> Schema:
    """A project's types."""
    return member.project.schema


@endpoint(Role.ADMIN)
def add_template(member: Member, body: TemplateChoice) -> Schema:
    """Add the types of a template."""
    if not (template := TEMPLATES.get(body.template)):
        raise UserError(f"The templates are: {', '.join(TEMPLATES)}.")
    schemas.change(member.project, lambda schema: merge_schemas(schema, template.schema))
    return member.project.schema


@endpoint(Role.ADMIN, 201)
def add_type(member: Member, section: Section, body: NewType) -> Schema:
    """Add a type."""
    return _save(member, section, None, body.given())


@endpoint(Role.ADMIN)
def change_type(member: Member, section: Section, query: Named, body: TypeFields) -> Schema:
    """Change some of a type's fields."""
    existing = lookups.type_named(member.project, section, query.name)
    return _save(member, section, existing, body.given())


@endpoint(Role.ADMIN)
def remove_type(member: Member, section: Section, query: Named) -> None:
    """Remove a type that nothing uses."""
    schemas.remove_type(member.project, lookups.type_named(member.project, section, query.name))


@endpoint(Role.ADMIN, 202)
def rename(member: Member, section: Section, query: Named, body: Renaming) -> jobs.JobState:
    """Rename a type or merge it into another, in all annotations and models."""
    old = lookups.type_named(member.project, section, query.name)
    name = valid(NameForm({"name": body.to})).cleaned_data["name"]
    return jobs.state_of(renaming.request(member, old, name, merge=body.merge))


@endpoint(Role.ADMIN)
def retire(
    member: Member, section: Literal["spans", "relations"], query: Named, body: Retiring
) -> Schema:
    """Stop offering and suggesting a type, or start again."""
    drawn = lookups.type_named(member.project, section, query.name)
    assert not isinstance(drawn, AttributeType)
    if drawn.retired != body.retired:
        renaming.retire(member.project, drawn, body.retired)
    return member.project.schema


def _save(
    member: Member, section: Section, existing: schemas.Type | None, given: dict[str, Any]
) -> Schema:
    """As the type's page would send it: what is there, with the changes."""
    project, rows_name = member.project, _ROWS.get(section, "")
    shown = TYPE_FORMS[section](project.schema, existing, None)
    if foreign := sorted(given.keys() - {*shown.fields, rows_name}):
        raise UserError(f"{foreign[0]}: This {shown.noun} has no such field.")
    if "values" in given:
        given["values"] = ",".join(given["values"])
    data = {**shown.initial, **given}
    rows = data.get(rows_name, ())
    data |= dict.fromkeys(("form-TOTAL_FORMS", "form-INITIAL_FORMS"), len(rows))
    data |= {f"form-{n}-{name}": value for n, row in enumerate(rows) for name, value in row.items()}
    form = valid(TYPE_FORMS[section](project.schema, existing, data))
    for row in form.rows or ():
        valid(row)
    schemas.save_type(project, form.edited(), is_new=existing is None)
    return project.schema
