from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.projects import Project


class Job(models.Model):
    """The truth about background work. The broker only tells a worker to look here."""

    class Kind(models.TextChoices):
        SUGGEST = "suggest"
        PREVIEW = "preview"
        IMPORT = "import"
        EXPORT = "export"
        TRAIN = "train"
        PREANNOTATE = "preannotate"
        RANK = "rank"
        AUDIT = "audit"
        LOAD = "load"
        INDEX = "index"
        BULK = "bulk"
        RENAME = "rename"
        AGREEMENT = "agreement"
        CONSISTENCY = "consistency"

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN_STATES = (State.QUEUED, State.RUNNING)
    # Ordinary use makes many of these.
    ROUTINE_KINDS = (Kind.SUGGEST, Kind.INDEX)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=16, choices=Kind)
    # Of jobs with the same key, only one is open at a time.
    key = models.CharField(max_length=100, db_index=True)
    parameters = models.JSONField(default=dict)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    stage = models.TextField(blank=True)
    seconds_left = models.FloatField(null=True)
    curves = models.JSONField(default=list)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)
    # When it was last sent to the broker or, once it runs, last reported on by its worker.
    heard_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(state__in=["queued", "running"]),
                name="one_open_job_each",
            )
        ]
        indexes = [models.Index(fields=["project", "kind", "id"], name="jobs_by_kind")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN_STATES


class Worker(models.Model):
    """A worker's last sign of life on one of its queues."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=16)
    heard_at = models.DateTimeField()
    device = models.TextField(blank=True)
    # The job in hand. It is only shown, so it is no foreign key.
    job_number = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_worker_each")]

    def __str__(self) -> str:
        return f"{self.name} on {self.queue}"
