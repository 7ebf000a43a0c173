from django import forms
from django.conf import settings

from annotator.forms.widgets import explained
from mlcore.presets import PRESETS


class TrainingForm(forms.Form):
    preset = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[(name, explained(name, recipe.description)) for name, recipe in PRESETS.items()],
    )
    encoder = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.TextInput(
            {"placeholder": settings.ENCODER or "The preset's own", "spellcheck": "false"}
        ),
        help_text=(
            "A name on the Hugging Face hub, such as allenai/scibert_scivocab_uncased, or a folder "
            "on the server. The presets' own read English; for other languages, try "
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
        ),
    )
