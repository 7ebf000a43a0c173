import re
from typing import Any

from django import forms
from django.core.files import File
from django.core.files.base import ContentFile
from django.utils.text import slugify

from annotator.forms.widgets import explained
from annotator.models import Document, Project
from annotator.services import exporting, projects
from mlcore import splitting
from mlcore.errors import UserError
from mlcore.formats import FORMATS
from mlcore.formats.records import visible_name
from mlcore.formats.writing import TAG_FORMATS

NamedFiles = list[tuple[str, "File[bytes]"]]


class UploadForm(forms.Form):
    """The template draws the file inputs, which Django has no field for."""

    # Django drops the folders from an upload's name, so the page's script sends them apart.
    paths = forms.JSONField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        if not self.named_files():
            raise forms.ValidationError("Choose files, a zip or a folder to import.")

    def named_files(self) -> NamedFiles:
        files: list[Any] = self.files.getlist("files") if self.files else []
        paths = self.cleaned_data.get("paths")
        if not isinstance(paths, list) or len(paths) != len(files):
            paths = [file.name for file in files]
        return [(str(path), file) for path, file in zip(paths, files, strict=True)]


class PasteForm(forms.Form):
    text = forms.CharField(label="Or paste text", strip=False, widget=forms.Textarea({"rows": 4}))
    name = forms.CharField(
        required=False,
        max_length=150,
        widget=forms.TextInput({"placeholder": "By default, its first words"}),
    )
    split = forms.BooleanField(required=False, label="A blank line starts a new document")

    def clean_text(self) -> str:
        if (text := str(self.cleaned_data["text"])).isspace():
            raise forms.ValidationError("There is only white space here.")
        # A browser sends every line break of a text area as CRLF.
        return text.replace("\r\n", "\n")

    def named_files(self) -> NamedFiles:
        text, name = self.cleaned_data["text"], visible_name(self.cleaned_data["name"])
        texts = re.split(r"\n\s*\n", text.strip()) if self.cleaned_data["split"] else [text]
        files: NamedFiles = []
        for number, text in enumerate(texts, 1):
            numbered = f"{name}-{number:03}" if name and len(texts) > 1 else name
            words = slugify(" ".join(text.split(None, 5)[:5]), allow_unicode=True)[:50]
            files.append((f"{numbered or words or 'pasted'}.txt", ContentFile(text.encode())))
        return files


class ImportForm(forms.Form):
    becomes = forms.ChoiceField(
        label="The annotations become",
        initial="suggestions",
        widget=forms.RadioSelect,
        choices=[
            ("suggestions", explained("Suggestions", "For people to accept, correct or reject.")),
            ("gold", explained("Gold", "Finished work, ready for training and export.")),
            (
                "partial",
                explained("Partial gold", "What is not marked is unknown rather than absent."),
            ),
            ("member", explained("One member’s work", "Theirs to go on with and mark done.")),
        ],
    )
    member = forms.TypedChoiceField(coerce=int, required=False, empty_value=None)
    replace = forms.BooleanField(
        required=False,
        label="Replace the annotations that are already there",
        help_text="Otherwise a document keeps the gold, or that member’s work, that it has.",
    )
    skip_bad = forms.BooleanField(
        label="Leave out what has errors, and import the rest",
        error_messages={"required": "Tick this, or mend the files and upload them again."},
    )

    def __init__(self, project: Project, preview: dict[str, Any], data: Any) -> None:
        super().__init__(data)
        people = projects.people_in(project).values_list("pk", "username")
        self.fields["member"].choices = [("", "Choose…"), *people]  # type: ignore[attr-defined]
        needed = {
            "becomes": preview["annotated"],
            "member": preview["annotated"],
            "replace": preview["annotated"] and preview["already_there"],
            "skip_bad": preview["errors"],
        }
        self.fields = {name: field for name, field in self.fields.items() if needed[name]}

    def clean(self) -> None:
        if self.cleaned_data.get("becomes") == "member" and not self.cleaned_data.get("member"):
            self.add_error("member", "Choose whose work this is.")

    def options(self) -> dict[str, Any]:
        becomes = self.cleaned_data.get("becomes")
        return {
            "gold": becomes in ("gold", "partial"),
            "partial": becomes == "partial",
            "member": self.cleaned_data["member"] if becomes == "member" else None,
            "replace": self.cleaned_data.get("replace", False),
            "skip_bad": self.cleaned_data.get("skip_bad", False),
        }


class SelectionForm(forms.Form):
    member = forms.TypedChoiceField(
        label="Annotations", coerce=int, required=False, empty_value=None
    )
    status = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Any"),
            *Document.Status.choices,
            (exporting.DONE, "Marked done"),
        ],
    )
    folder = forms.ChoiceField(required=False)
    with_unannotated = forms.BooleanField(
        required=False, label="Also the documents without these annotations, as texts alone"
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        people = exporting.workers_on(project).values_list("pk", "username")
        folders = exporting.folders_of(project)
        choices = {
            "member": [("", "Gold"), *((pk, f"The work of {name}") for pk, name in people)],
            "folder": [("", "All"), *((name, name) for name in folders)],
        }
        for name, listed in choices.items():
            self.fields[name].choices = listed  # type: ignore[attr-defined]
        if not folders:
            self.fields["folder"].widget = forms.HiddenInput()

    def selection(self) -> exporting.Selection:
        return exporting.Selection(**self.cleaned_data)


class OutputForm(forms.Form):
    format = forms.ChoiceField(
        initial="brat",
        widget=forms.RadioSelect,
        choices=[(name, explained(*description)) for name, description in FORMATS.items()],
    )
    column_per_type = forms.BooleanField(
        required=False, label="A column of tags for each type, so that nested spans survive"
    )
    splits = forms.BooleanField(required=False, label="Split into train, dev and test")
    split = forms.CharField(
        label="Percentages",
        initial="80/10/10",
        required=False,
        max_length=40,
        help_text="Identical texts stay together.",
    )
    seed = forms.IntegerField(
        initial=0,
        required=False,
        min_value=0,
        max_value=2**32,
        help_text="The same seed and texts give the same split.",
    )

    def clean(self) -> None:
        data = self.cleaned_data
        data["column_per_type"] &= data.get("format") in TAG_FORMATS
        if not data["splits"]:
            data["split"] = ""
        elif "split" in data:
            try:
                splitting.parse_shares(data["split"])
            except UserError as error:
                self.add_error("split", str(error))
