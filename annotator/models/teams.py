from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.documents import Document
from annotator.models.projects import Project, Role


class Assignment(models.Model):
    """One person's turn at a document. An open or a done one takes one of its slots."""

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        SKIPPED = "skipped"
        RELEASED = "released"

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments", db_index=False)
    document = models.ForeignKey(
        Document, models.CASCADE, related_name="assignments", db_index=False
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    # Someone chose this person, so the document waits for them.
    by_hand = models.BooleanField(default=False)
    # When an open one counts as abandoned. None is never.
    expires_at = models.DateTimeField(null=True)
    active_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    first_done_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "user"], name="one_turn_each")]
        indexes = [
            models.Index(fields=["project", "user", "state", "document"], name="turns_by_person"),
            models.Index(fields=["project", "first_done_at"], name="turns_by_day"),
            models.Index(
                fields=["project", "expires_at"],
                condition=models.Q(expires_at__isnull=False),
                name="turns_that_expire",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.user} on {self.document}"


class Comment(models.Model):
    """Something that a person should look at in a document.

    With no `to` it is for the reviewers or, if it is a reviewer's comment, for the next annotator.
    """

    class Kind(models.TextChoices):
        QUESTION = "question"
        SKIP = "skip", "Skipped"
        COMMENT = "comment"
        ANSWER = "answer"
        FLAG = "flag", "Text corrected"

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="comments")
    kind = models.CharField(max_length=16, choices=Kind)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    to = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    text = models.TextField()
    # The words that it is about, if any.
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)
    resolved = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "to", "id"],
                condition=models.Q(resolved=False),
                name="open_comments",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} on {self.document}"

    @property
    def place(self) -> tuple[int, int] | None:
        return None if self.start is None or self.end is None else (self.start, self.end)


class Step(models.Model):
    """What happened to a document, other than an edit. `text` goes after its author's name."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="steps")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.text


class WorkDay(models.Model):
    """One person's totals for a day, so that the dashboard need not count documents."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="work_days", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    day = models.DateField()
    done = models.PositiveIntegerField(default=0)
    reviewed = models.PositiveIntegerField(default=0)
    # Of the done ones, those with a known time, and the sum of those times.
    timed = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "day", "user"], name="one_day_each")
        ]

    def __str__(self) -> str:
        return f"{self.user} on {self.day}"


class Invitation(models.Model):
    """Its link is signed with the site's key, so the database alone does not give it away."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=Role)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation to {self.project}"

    @property
    def works_once(self) -> bool:
        return self.role != Role.ANNOTATOR
