from typing import Any

from django.contrib.auth.forms import UserCreationForm


class AccountForm(UserCreationForm):  # type: ignore[type-arg]
    """Django's form, without its lines of rules. A fault still names the rule it breaks."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.help_text = ""
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
