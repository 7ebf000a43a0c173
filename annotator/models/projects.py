from functools import cached_property, lru_cache

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse

from annotator.models.removal import PRESENT, Present
from mlcore.renames import Rename, Renames, former_names
from mlcore.saved.manifest import Manifest
from mlcore.schema import Schema


@lru_cache(maxsize=64)
def _decoded_schema(stored: str) -> Schema:
    return msgspec.json.decode(stored, type=Schema)


class Project(models.Model):
    name = models.CharField(max_length=100)
    guidelines = models.TextField(blank=True)
    schema_json = models.TextField(default="{}")
    # A hub name or a folder. Empty means the site's choice, or else the preset's.
    encoder = models.CharField(max_length=500, blank=True)
    # Retrain by itself after this many new gold documents. 0 never does.
    retrain_every = models.PositiveIntegerField(default=0)
    # How much gold there was when a training last began, however it ended.
    gold_when_trained = models.PositiveIntegerField(default=0)
    # Held-out documents get no suggestions, which would flatter the model that made them.
    blind_held_out = models.BooleanField(default=False)
    order_by_learning = models.BooleanField(default=False)
    active_model = models.ForeignKey("ModelVersion", models.SET_NULL, null=True, related_name="+")
    # This many people annotate each of that percentage of the documents, and one the rest.
    annotators = models.PositiveSmallIntegerField(default=1)
    sample_percent = models.PositiveSmallIntegerField(default=100)
    # Documents that several people annotate get no suggestions, which would raise agreement.
    blind_sample = models.BooleanField(default=False)
    # One annotator's work also waits for a reviewer.
    review_all = models.BooleanField(default=False)
    # Started work returns to the queue after this long without an edit.
    hold_days = models.PositiveSmallIntegerField(default=3)
    renames_json = models.TextField(default="[]")
    created_at = models.DateTimeField(auto_now_add=True)
    removed_at = models.DateTimeField(null=True)

    objects = Present["Project"]()
    with_removed = models.Manager["Project"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=PRESENT, name="one_project_each")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("documents", args=[self.pk])

    @property
    def schema(self) -> Schema:
        return _decoded_schema(self.schema_json)

    @property
    def renames(self) -> list[Rename]:
        return msgspec.json.decode(self.renames_json, type=list[Rename])

    @property
    def former_names(self) -> Renames:
        """For an open tab, or a file. A name that was given out again means what it says."""
        return former_names(self.renames, self.schema)

    def locked(self) -> "Project":
        """The project as it is now, held against other writers until the transaction ends."""
        return Project.with_removed.select_for_update(no_key=True).get(pk=self.pk)


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        """Each role can do all that the ones before it can."""
        return Role.values.index(self) >= Role.values.index(other)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class ModelVersion(models.Model):
    """`folder` names an immutable folder in the default storage."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    folder = models.CharField(max_length=200)
    manifest_json = models.TextField()
    # Digests of what it was trained on: the state of the gold, and all else.
    gold_stamp = models.CharField(max_length=64, blank=True)
    setup = models.CharField(max_length=64, blank=True)
    curves = models.JSONField(default=list)
    # It came from a file, so it may have seen any of the project's documents.
    uploaded = models.BooleanField(default=False)
    # Whether it was kept from going live by itself, and a sentence that says why or why not.
    held_back = models.BooleanField(default=False)
    verdict = models.TextField(blank=True)
    # The types that were renamed or merged since it was trained.
    renames_json = models.TextField(default="{}")
    # What people made of its suggestions, counted as they edit.
    accepted = models.IntegerField(default=0)
    bulk_accepted = models.IntegerField(default=0)
    corrected = models.IntegerField(default=0)
    rejected = models.IntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_version_each")
        ]

    def __str__(self) -> str:
        return f"version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("models_version", args=[self.project_id, self.number])

    @property
    def renames(self) -> Renames:
        return msgspec.json.decode(self.renames_json, type=Renames)

    @cached_property
    def manifest(self) -> Manifest:
        return msgspec.json.decode(self.manifest_json, type=Manifest)
