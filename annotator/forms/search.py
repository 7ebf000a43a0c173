from typing import Any

from django import forms

from annotator.models import Document
from annotator.services import projects, searching
from annotator.services.access import Member

_ORIGINS = {
    "hand": "By hand",
    "imported": "Imported",
    "accepted": "Accepted",
    "bulk-accepted": "Accepted in bulk",
    "corrected": "Corrected",
}


class SearchForm(forms.Form):
    phrase = forms.CharField(
        label="Words",
        required=False,
        max_length=300,
        widget=forms.SearchInput({"autofocus": True, "placeholder": "A word or a phrase"}),
    )

    def __init__(self, member: Member, data: Any) -> None:
        super().__init__(data, label_suffix="")
        project, schema = member.project, member.project.schema
        roles = dict.fromkeys(role.name for span in schema.spans for role in span.roles)
        whose = [(str(member.user.pk), "Yours")]
        if member.can_review:
            people = [(str(user.pk), user.username) for user in projects.everyone_in(project)]
            whose = [(searching.GOLD, "The gold"), *people]
        choices = {
            "type": ("Span type", [(one.name, one.label or one.name) for one in schema.spans]),
            "relation": (
                "Relation or role",
                [(one.name, one.label or one.name) for one in schema.relations]
                + [(name, name) for name in roles if not schema.relation_type(name)],
            ),
            "whose": ("Annotator", whose),
            "status": ("Status", Document.Status.choices),
            "origin": ("Origin", list(_ORIGINS.items())),
        }
        for name, (label, options) in choices.items():
            self.fields[name] = forms.ChoiceField(
                label=label, required=False, choices=[("", "Any"), *options]
            )
