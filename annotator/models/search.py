from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.documents import AnnotationSet, Document
from annotator.models.projects import Project

# Copied from the set, with which a mention also goes.
_COPIED: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False}


class Mention(models.Model):
    """A span or a link, as search finds it. All of these can be made again from the sets."""

    annotation_set = models.ForeignKey(AnnotationSet, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.DO_NOTHING, **_COPIED)
    document = models.ForeignKey(Document, models.DO_NOTHING, **_COPIED)
    annotator = models.ForeignKey(settings.AUTH_USER_MODEL, models.DO_NOTHING, null=True, **_COPIED)
    is_link = models.BooleanField()
    type = models.CharField(max_length=100)
    origin = models.CharField(max_length=16)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # A link's target.
    other_start = models.PositiveIntegerField(null=True)
    other_end = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "document"], name="mentions_in_order"),
            models.Index(fields=["project", "type", "document"], name="mentions_by_type"),
            models.Index(fields=["project", "annotator", "document"], name="mentions_by_person"),
            models.Index(fields=["project", "origin", "document"], name="mentions_by_origin"),
        ]

    def __str__(self) -> str:
        return f"{self.type} at {self.start}"


class TypeCount(models.Model):
    """How many of the gold's mentions have a type."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="type_counts", db_index=False)
    is_link = models.BooleanField()
    type = models.CharField(max_length=100)
    count = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "is_link", "type"], name="one_count_each")
        ]

    def __str__(self) -> str:
        return f"{self.count} of {self.type}"


class Fix(models.Model):
    """A change to one phrase across the gold. Its edits have the batch `batch`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="fixes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    summary = models.TextField()
    documents = models.JSONField(default=list)
    undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.summary

    @property
    def batch(self) -> str:
        return f"fix-{self.pk}"
