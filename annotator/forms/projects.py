from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.validators import UnicodeUsernameValidator

from annotator.forms.widgets import explained
from annotator.models import Project, Role
from mlcore.schema import Schema
from mlcore.schema_templates import TEMPLATES


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    template = forms.ChoiceField(
        label="Types to start with",
        initial="none",
        widget=forms.RadioSelect,
        choices=[
            ("none", explained("None yet", "Take them from the data you import, or add your own.")),
            *((key, explained(t.title, t.description)) for key, t in TEMPLATES.items()),
        ],
    )

    def schema(self) -> Schema | None:
        template = TEMPLATES.get(self.cleaned_data["template"])
        return template.schema if template else None


class ProjectSettingsForm(forms.Form):
    name = forms.CharField(max_length=100)
    guidelines = forms.CharField(
        required=False,
        max_length=200_000,
        widget=forms.Textarea({"rows": 16}),
        help_text="Markdown. Annotators see it beside the text.",
    )


class NewMemberForm(forms.Form):
    username = forms.CharField(max_length=150, validators=[UnicodeUsernameValidator()])
    password = forms.CharField(
        label="First password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Only for someone who has no account yet. They can change it after logging in.",
    )
    role = forms.ChoiceField(
        initial=Role.ANNOTATOR,
        widget=forms.RadioSelect,
        choices=[
            (Role.ANNOTATOR, explained("Annotator", "Annotates, and sees only their own work.")),
            (Role.REVIEWER, explained("Reviewer", "Also assigns, reviews and exports.")),
            (
                Role.ADMIN,
                explained("Admin", "Also imports, trains, and manages types and members."),
            ),
        ],
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.project = project

    def clean(self) -> None:
        if self.errors:
            return
        name, password = self.cleaned_data["username"], self.cleaned_data["password"]
        self.user = User.objects.filter(username__iexact=User.normalize_username(name)).first()
        if self.user and self.project.memberships.filter(user=self.user).exists():
            self.add_error("username", f"{self.user} is already a member.")
        elif self.user and password:
            self.add_error("password", f"{self.user} has an account. Leave this empty to add them.")
        elif not self.user and not password:
            self.add_error("password", f"There is no account {name}. Give a password to create it.")
        elif not self.user:
            validate_password(password)

    def account(self) -> User:
        fields = self.cleaned_data
        return self.user or User.objects.create_user(
            fields["username"], password=fields["password"]
        )
