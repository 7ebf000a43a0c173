from typing import Any

from django import forms

from annotator.forms.widgets import Checked
from annotator.models import Project
from annotator.services import bulk, comments


class TeamForm(Checked):
    annotators = forms.IntegerField(
        label="Annotators for each document",
        min_value=1,
        max_value=20,
        help_text="With two or more, a reviewer merges their work into the gold.",
    )
    sample_percent = forms.IntegerField(
        label="In this percentage of the documents",
        min_value=1,
        max_value=100,
        help_text="The others get one annotator. The text decides which, so the sample is stable.",
    )
    blind_sample = forms.BooleanField(
        label="No suggestions where several annotate",
        required=False,
        help_text="People who accept the same suggestions seem to agree more than they do.",
    )
    review_all = forms.BooleanField(
        label="Also review what one annotator did alone",
        required=False,
        help_text="Otherwise it is gold as soon as they mark it done.",
    )
    hold_days = forms.IntegerField(
        label="Days until abandoned work returns to the queue",
        min_value=1,
        max_value=365,
        help_text="Counted from the last edit. What was assigned by hand is kept.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(project, name) for name in self.base_fields})


class _Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [forms.IntegerField(min_value=0, max_value=2**62).clean(one) for one in value or ()]


class BulkForm(Checked):
    action = forms.ChoiceField(choices=[(name, name) for name in bulk.ACTIONS])
    documents = _Ids(required=False)
    everything = forms.BooleanField(required=False)
    people = _Ids(required=False)
    comment = forms.CharField(required=False, max_length=comments.MAX_LENGTH)


class TextForm(forms.Form):
    text = forms.CharField(
        strip=False, widget=forms.Textarea({"rows": 17, "spellcheck": "false", "dir": "auto"})
    )
