import msgspec
from django.db import models

from annotator.models.documents import Document
from annotator.models.projects import Project
from mlcore.evaluation.outcomes import Match


class Doubt(models.Model):
    """A likely mistake in a document's gold. A `dismissed` one is kept, so as not to return."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="doubts")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    # The revision of the gold that it was last found in.
    revision = models.PositiveIntegerField()
    kind = models.CharField(max_length=16)
    confidence = models.FloatField()
    match_json = models.TextField()
    dismissed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.kind} in {self.document}"

    @property
    def match(self) -> Match:
        return msgspec.json.decode(self.match_json, type=Match)
