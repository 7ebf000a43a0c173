"""One form for each kind of type. Those with a list of rules or roles carry a formset as `rows`."""

from typing import Any

import msgspec
from django import forms
from django.core.validators import RegexValidator
from msgspec.structs import replace

from annotator.forms.widgets import Checked
from annotator.services.schemas import Type
from mlcore.annotations import MAX_NAME_LENGTH, NAME_PATTERN
from mlcore.schema import AttributeType, Ends, RelationType, Role, Schema, SpanType
from mlcore.schema_growth import with_colours_and_keys

_NAME_RULES = [
    RegexValidator(NAME_PATTERN, "A name cannot hold a space or a colon. Try - or _."),
    # brat's configuration files give these a meaning.
    RegexValidator(
        r"[,|]|^[#!<\[-]",
        "A name cannot hold , or | or start with # ! < [ or -.",
        inverse_match=True,
    ),
]


def _name_field() -> forms.CharField:
    return forms.CharField(max_length=MAX_NAME_LENGTH, validators=_NAME_RULES)


class NameForm(Checked):
    name = _name_field()


class _TypesField(forms.MultipleChoiceField):
    """A choice among the schema's span types."""

    def __init__(self, label: str, help_text: str = "") -> None:
        widget = forms.CheckboxSelectMultiple({"class": "inline"})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(super().clean(value))


class _SchemaForm(forms.Form):
    def __init__(self, *args: Any, schema: Schema, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, _TypesField):
                names = [*(span.name for span in schema.spans), *self.initial.get(name, ())]
                field.choices = [(name, name) for name in dict.fromkeys(names)]


class _EndsForm(_SchemaForm):
    sources = _TypesField("From")
    targets = _TypesField("To")


class _RoleForm(_SchemaForm):
    name = _name_field()
    allowed = _TypesField("Filled by")


class TypeForm(_SchemaForm):
    noun: str
    rows: Any = None

    name = _name_field()

    def __init__(self, schema: Schema, existing: Any, data: Any) -> None:
        self.original: Any = existing or self.fresh(schema)
        super().__init__(data, schema=schema, initial=msgspec.to_builtins(self.original))
        if existing:
            del self.fields["name"]

    def fresh(self, schema: Schema) -> Type:
        """What a new type starts from."""
        raise NotImplementedError

    def add_rows(self, schema: Schema, form: type[_SchemaForm], parts: Any) -> None:
        rows = forms.formset_factory(form, extra=1, can_delete=True, can_delete_extra=False)
        initial = [msgspec.to_builtins(part) for part in parts]
        self.rows = rows(
            self.data if self.is_bound else None, initial=initial, form_kwargs={"schema": schema}
        )

    def kept_rows(self) -> list[dict[str, Any]]:
        filled = (dict(row.cleaned_data) for row in self.rows)
        return [row for row in filled if not row.pop("DELETE", False) and any(row.values())]

    def is_valid(self) -> bool:
        return super().is_valid() and (self.rows is None or self.rows.is_valid())

    def edited(self) -> Any:
        return replace(self.original, **self.cleaned_data)


class _DrawnTypeForm(TypeForm):
    label = forms.CharField(required=False, max_length=100, help_text="Shown in place of the name.")
    short = forms.CharField(
        label="Short label", required=False, max_length=30, help_text="Shown where room is scarce."
    )
    colour = forms.RegexField(r"^#[0-9a-f]{6}\Z", widget=forms.ColorInput)
    key = forms.RegexField(
        r"^[A-Za-z0-9]\Z",
        required=False,
        max_length=1,
        help_text="A letter or digit that picks this type in the editor.",
        error_messages={"invalid": "Use one letter from a to z, or one digit."},
    )

    def clean_key(self) -> str:
        return str(self.cleaned_data["key"]).lower()


class SpanTypeForm(_DrawnTypeForm):
    noun = "span type"
    rows_title = "Roles"
    rows_help = "An event takes arguments in these roles. With no type ticked, any may fill one."

    event = forms.BooleanField(required=False, label="Spans of this type are events")

    def __init__(self, schema: Schema, existing: SpanType | None, data: Any) -> None:
        super().__init__(schema, existing, data)
        self.add_rows(schema, _RoleForm, self.original.roles)

    def fresh(self, schema: Schema) -> SpanType:
        return with_colours_and_keys(
            replace(schema, spans=(*schema.spans, SpanType(name="")))
        ).spans[-1]

    def edited(self) -> Any:
        old = {role.name: role for role in self.original.roles}
        roles = {
            row["name"]: replace(old.get(row["name"], Role(name="")), **row)
            for row in self.kept_rows()
        }
        span = super().edited()
        return replace(span, roles=tuple(roles.values()), event=span.event or bool(roles))


class RelationTypeForm(_DrawnTypeForm):
    noun = "relation type"
    rows_title = "Allowed arguments"
    rows_help = "A link must fit one of these rules. Where no type is ticked, any fits."

    symmetric = forms.BooleanField(required=False, label="Symmetric: it has no direction")
    transitive = forms.BooleanField(
        required=False, label="Transitive: if it is also symmetric, linked spans form one set"
    )

    def __init__(self, schema: Schema, existing: RelationType | None, data: Any) -> None:
        super().__init__(schema, existing, data)
        self.add_rows(schema, _EndsForm, self.original.allowed)

    def fresh(self, schema: Schema) -> RelationType:
        relations = (*schema.relations, RelationType(name=""))
        return with_colours_and_keys(replace(schema, relations=relations)).relations[-1]

    def edited(self) -> Any:
        return replace(super().edited(), allowed=tuple(Ends(**row) for row in self.kept_rows()))


class AttributeTypeForm(TypeForm):
    noun = "attribute"

    values = forms.CharField(
        required=False, help_text="Separated by commas. With none, the attribute is a flag."
    )
    targets = _TypesField("Applies to", "With no type ticked, it applies to all.")

    def __init__(self, schema: Schema, existing: AttributeType | None, data: Any) -> None:
        super().__init__(schema, existing, data)
        self.initial["values"] = ", ".join(self.original.values)

    def fresh(self, schema: Schema) -> AttributeType:
        return AttributeType(name="")

    def edited(self) -> Any:
        return replace(super().edited(), inferred=False)

    def clean_values(self) -> tuple[str, ...]:
        values = self.cleaned_data["values"].replace("|", ",").split(",")
        return tuple(dict.fromkeys(filter(None, map(str.strip, values))))


TYPE_FORMS: dict[str, type[TypeForm]] = {
    "spans": SpanTypeForm,
    "relations": RelationTypeForm,
    "attributes": AttributeTypeForm,
}
