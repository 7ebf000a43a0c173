from collections.abc import Iterator
from typing import Any

import msgspec
from django import forms
from django.conf import settings

from annotator.forms.widgets import explained
from mlcore.recipes import systems
from mlcore.recipes.presets import PRESETS


class TrainingForm(forms.Form):
    preset = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[(name, explained(name, recipe.description)) for name, recipe in PRESETS.items()],
    )
    encoder = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput(
            {"placeholder": settings.ENCODER or "The preset’s own", "spellcheck": "false"}
        ),
        help_text=(
            "A name on the Hugging Face hub, such as allenai/scibert_scivocab_uncased, or a folder "
            "on the server. The presets’ own read English; for other languages, try "
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
        ),
    )


class AdvancedForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = dict(_choice_fields())

    @property
    def is_in_use(self) -> bool:
        return bool(self.errors) or any(field.value() for field in self)

    def chosen(self) -> systems.Advanced:
        values = {one.name: self.cleaned_data[one.name] or None for one in systems.choices()}
        return msgspec.convert(values, systems.Advanced)


class LoopForm(forms.Form):
    retrain_every = forms.IntegerField(
        label="Retrain after this many new gold documents",
        required=False,
        min_value=0,
        max_value=1_000_000,
        help_text="With the live version’s choices. 0 retrains only when you ask.",
    )
    blind_held_out = forms.BooleanField(
        label="No suggestions on held-out documents",
        required=False,
        help_text="Accepted suggestions flatter the models that follow. This keeps the scores "
        "fair, and leaves about a fifth of the documents to be annotated unaided.",
    )
    order_by_learning = forms.BooleanField(
        label="Order the queue by what the model would learn",
        required=False,
        help_text="“Annotate next” then offers documents that the model is unsure of, "
        "mixed for variety.",
    )

    def clean_retrain_every(self) -> int:
        return self.cleaned_data["retrain_every"] or 0


class LoadForm(forms.Form):
    upload = forms.FileField(
        label="Model zip",
        widget=forms.FileInput({"accept": ".zip"}),
        help_text="From Download on a version’s page, in any project. "
        f"At most {settings.MAX_UPLOAD_BYTES >> 20} MB.",
    )
    add_types = forms.BooleanField(
        label="Add its types that this project lacks", required=False, initial=True
    )


def _choice_fields() -> Iterator[tuple[str, forms.Field]]:
    for name, title, description, values in systems.choices():
        options = [("", "Default"), *((value, value) for value in values)]
        yield (
            name,
            forms.ChoiceField(label=title, help_text=description, choices=options, required=False),
        )
