from typing import Any, cast

from django import forms

from annotator.services import terms
from mlcore.errors import UserError
from mlcore.formats.sources import SourceFile
from mlcore.formats.terms import read_typed_terms
from mlcore.schema import Schema


class TermsForm(forms.Form):
    file = forms.FileField(
        help_text="Text with one term on each line, or CSV or TSV with each term’s type in the "
        "second column. It replaces the list.",
    )
    type = forms.ChoiceField(
        label="Type for terms that have none",
        required=False,
        help_text="It also goes to terms whose type is not in the schema.",
    )

    def __init__(self, schema: Schema, *args: Any) -> None:
        super().__init__(*args)
        self._names = terms.type_names(schema)
        choices = [(span.name, span.label or span.name) for span in schema.spans]
        field = cast(forms.ChoiceField, self.fields["type"])
        field.choices = [("", "None: do not suggest them"), *choices]
        field.initial = choices[0][0] if len(choices) == 1 else ""

    def clean_file(self) -> dict[str, str]:
        upload = self.cleaned_data["file"]
        try:
            return read_typed_terms(SourceFile(upload.name, upload.size, upload.open), self._names)
        except UserError as error:
            raise forms.ValidationError(str(error)) from error

    def typed_terms(self) -> dict[str, str]:
        fallback = self.cleaned_data["type"]
        return {
            term: self._names.get(name.lower()) or fallback or name
            for term, name in self.cleaned_data["file"].items()
        }
