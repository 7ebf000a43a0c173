from typing import Any

from django import forms
from django.core.files import File

from annotator.forms.widgets import explained
from mlcore.formats import FORMATS


class ImportForm(forms.Form):
    """The template draws the file inputs, which Django has no field for."""

    # Django drops the folders from an upload's name, so the page's script sends them apart.
    paths = forms.JSONField(required=False, widget=forms.HiddenInput)
    becomes = forms.ChoiceField(
        label="Annotations in the files become",
        initial="suggestions",
        widget=forms.RadioSelect,
        choices=[
            ("suggestions", explained("Suggestions", "For people to accept, correct or reject.")),
            ("gold", explained("Gold", "Finished work, ready for training and export.")),
            (
                "partial",
                explained("Partial gold", "What is not marked is unknown rather than absent."),
            ),
        ],
    )
    skip_bad = forms.BooleanField(
        required=False, label="Leave out files with errors, instead of importing nothing"
    )

    def clean(self) -> None:
        if not self.named_files():
            raise forms.ValidationError("Choose files, a zip or a folder to import.")

    def named_files(self) -> list[tuple[str, "File[bytes]"]]:
        files: list[Any] = (
            self.files.getlist("files") + self.files.getlist("folder") if self.files else []
        )
        paths = self.cleaned_data.get("paths")
        if not isinstance(paths, list) or len(paths) != len(files):
            paths = [file.name for file in files]
        return [(str(path), file) for path, file in zip(paths, files, strict=True)]

    def options(self) -> dict[str, bool]:
        becomes = self.cleaned_data["becomes"]
        return {
            "gold": becomes != "suggestions",
            "partial": becomes == "partial",
            "skip_bad": self.cleaned_data["skip_bad"],
        }


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        initial="brat",
        widget=forms.RadioSelect,
        choices=[(name, explained(*description)) for name, description in FORMATS.items()],
    )
