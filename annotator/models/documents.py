import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotator.models.projects import ModelVersion, Project
from annotator.models.removal import PRESENT, Present
from mlcore.annotations import Item
from mlcore.edits import Entry, Operation, items_of


class _Stored(msgspec.Struct):
    format: Literal[1]
    entries: list[Entry]


_DECODER = msgspec.json.Decoder(_Stored)


def encode_entries(entries: Iterable[Entry]) -> str:
    """Entries are kept as JSON text: PostgreSQL's jsonb would refuse a NUL in a note."""
    return msgspec.json.encode(_Stored(1, list(entries))).decode()


def decode_entries(stored: str) -> dict[str, Entry]:
    return {entry.id: entry for entry in _DECODER.decode(stored).entries}


def encode_operations(operations: Sequence[Operation]) -> str:
    return msgspec.json.encode(operations).decode()


def encode_meta(meta: Mapping[str, Any]) -> str:
    return msgspec.json.encode(meta).decode() if meta else ""


def decode_meta(stored: str) -> dict[str, Any]:
    return msgspec.json.decode(stored, type=dict[str, Any]) if stored else {}


def _index(name: str, *fields: str, **condition: object) -> models.Index:
    """Over a project's present documents. With `removed_at`, SQLite need not read the rows."""
    return models.Index(
        fields=["project", *fields, "removed_at"],
        condition=PRESENT & models.Q(**condition),
        name=name,
    )


class Document(models.Model):
    """A name and a text identify it. The text never changes."""

    class Status(models.TextChoices):
        NEW = "new"
        STARTED = "started"
        REVIEW = "review", "To review"
        GOLD = "gold"

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=500)
    status = models.CharField(max_length=16, choices=Status, default=Status.NEW)
    text_hash = models.CharField(max_length=64)
    text = models.TextField()
    # That of its first text, if that was corrected.
    first_hash = models.CharField(max_length=64, blank=True, default="")
    # The text came as tokens: spaces part them, and line breaks part sentences.
    tokenised = models.BooleanField(default=False)
    meta_json = models.TextField(blank=True, default="")
    # Its place among the documents that the live model would learn most from.
    rank = models.PositiveIntegerField(null=True)
    # It is started, and has a slot free.
    short_handed = models.BooleanField(default=False)
    # It is not gold for now, and its earlier gold serves until it is approved again.
    reopened = models.BooleanField(default=False)
    # A reviewer made or approved its gold, and not one annotator alone.
    reviewed = models.BooleanField(default=False)
    # When it last came up for review: how many had done it, and in how many marks they differed.
    opinions = models.PositiveSmallIntegerField(default=0)
    differences = models.PositiveIntegerField(default=0)
    indexed = models.BooleanField(default=False)
    removed_at = models.DateTimeField(null=True)
    # The version with the corrected text, for which this one was removed.
    corrected_to = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="+", db_index=False
    )

    objects = Present["Document"]()
    with_removed = models.Manager["Document"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name", "text_hash"], condition=PRESENT, name="one_document_each"
            )
        ]
        indexes = [
            _index("documents_in_order", "id", "name"),
            _index("documents_by_status", "status", "id"),
            _index("documents_by_rank", "rank", rank__isnull=False),
            _index("documents_short_handed", "id", short_handed=True),
            _index("documents_reopened", "id", reopened=True),
            _index("documents_by_differences", "differences", "opinions", status="review"),
            _index("documents_to_index", "id", indexed=False),
            models.Index(
                fields=["project", "removed_at"],
                condition=models.Q(removed_at__isnull=False),
                name="documents_removed",
            ),
            models.Index(
                fields=["corrected_to"],
                condition=models.Q(corrected_to__isnull=False),
                name="documents_corrected",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("editor", args=[self.project_id, self.pk])

    @staticmethod
    def hash_of(text: str) -> str:
        return hashlib.sha256(text.encode()).hexdigest()

    def latest(self) -> "Document":
        """Itself, or the last version of its text."""
        found = self
        while found.corrected_to:
            found = found.corrected_to
        return found

    def review_url(self) -> str:
        return reverse("review_editor", args=[self.project_id, self.pk])

    @property
    def is_for_review(self) -> bool:
        """Gold that several annotated opens as its review, and not as one reviewer's own work."""
        reviewed = self.status == self.Status.GOLD and self.opinions > 1
        return reviewed or self.status == self.Status.REVIEW

    @property
    def meta(self) -> dict[str, Any]:
        return decode_meta(self.meta_json)

    def meta_pairs(self) -> list[tuple[str, str]]:
        """The metadata as text to show."""
        return [
            (name, value if isinstance(value, str) else msgspec.json.encode(value).decode())
            for name, value in self.meta.items()
        ]


class _WithoutDrafts(models.Manager["AnnotationSet"]):
    def get_queryset(self) -> models.QuerySet["AnnotationSet"]:
        return super().get_queryset().filter(is_draft=False)


class AnnotationSet(models.Model):
    """One person's entries on a document or, with no annotator, its gold or a review's draft."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="sets")
    annotator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    revision = models.PositiveIntegerField(default=0)
    # A person's set: the revision marked done, and that of the gold they built on or made.
    finished_revision = models.PositiveIntegerField(null=True)
    gold_revision = models.PositiveIntegerField(default=0)
    # Gold: the types of which every instance is marked.
    complete_for = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(auto_now=True)
    is_draft = models.BooleanField(default=False)
    # A draft: a digest of the work that it was last brought up to date with.
    basis = models.CharField(max_length=32, blank=True)
    indexed = models.BooleanField(default=False)
    entries_json = models.TextField(default=encode_entries([]))

    objects = _WithoutDrafts()
    with_drafts = models.Manager["AnnotationSet"]()
    first_revision: int  # Only on those that the history gives.
    _decoded: tuple[str | None, dict[str, Entry]] = None, {}

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "annotator"], name="one_set_each"),
            models.UniqueConstraint(
                fields=["document", "is_draft"],
                condition=models.Q(annotator=None),
                name="one_gold_each",
            ),
        ]
        indexes = [
            models.Index(
                fields=["id"],
                condition=models.Q(indexed=False, is_draft=False),
                name="sets_to_index",
            )
        ]

    def __str__(self) -> str:
        return f"{self.title} on {self.document}"

    @property
    def title(self) -> str:
        if self.annotator:
            return f"{self.annotator.username}’s annotations"
        return "the review" if self.is_draft else "the gold"

    @property
    def entries(self) -> dict[str, Entry]:
        """A copy, for the caller to change."""
        if self._decoded[0] is not self.entries_json:
            self._decoded = self.entries_json, decode_entries(self.entries_json)
        return self._decoded[1].copy()

    @property
    def items(self) -> tuple[Item, ...]:
        return items_of(self.entries.values())

    @property
    def finished(self) -> bool:
        return self.finished_revision == self.revision

    def advance(self, entries: Mapping[str, Entry]) -> None:
        """Go to the next revision, in memory. Save it together with its edit."""
        self.entries_json, self.indexed = encode_entries(entries.values()), False
        self._decoded = self.entries_json, dict(entries)
        self.revision += 1


class Edit(models.Model):
    """The append-only log. Undoing its operations from the end gives any earlier revision."""

    annotation_set = models.ForeignKey(
        AnnotationSet, models.CASCADE, related_name="edits", db_index=False
    )
    revision = models.PositiveIntegerField()
    batch = models.CharField(max_length=64)
    # None for an import by command, and for a merge into a draft.
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(auto_now_add=True)
    operations_json = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotation_set", "batch"], name="each_batch_once")
        ]

    def __str__(self) -> str:
        return f"revision {self.revision}"

    @property
    def operations(self) -> list[Operation]:
        return msgspec.json.decode(self.operations_json, type=list[Operation])


class SuggestionSet(models.Model):
    """What one model version suggests for a document or, with no version, what was imported."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="suggestion_sets")
    version = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    entries_json = models.TextField()
    # What else the version thought likely: see mlcore.suggesting.hints.
    hints_json = models.TextField(default="{}")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "version"], name="one_suggestion_set_each"),
            models.UniqueConstraint(
                fields=["document"], condition=models.Q(version=None), name="one_import_each"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.version or 'imported'} on {self.document}"


class LinkSet(models.Model):
    """The links that a version suggests for the spans that one person made, and to them alone."""

    work = models.OneToOneField(AnnotationSet, models.CASCADE, related_name="+")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    # A digest of those spans, which shows when they have changed since.
    basis = models.CharField(max_length=32)
    links_json = models.TextField()

    def __str__(self) -> str:
        return f"links for {self.work}"
