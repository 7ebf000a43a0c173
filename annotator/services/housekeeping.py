"""Removing what ended jobs and killed processes leave behind."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.models import Job, ModelVersion, Project, Worker
from annotator.services import assignments, removal, stored_models, transfers

KEEP_FILES = timedelta(days=7)


def tidy() -> None:
    _clear_scratch()
    stored_models.drop_copies(ModelVersion.objects.values_list("folder", flat=True))
    for project in Project.objects.all():
        assignments.release_abandoned(project)
    Worker.objects.filter(heard_at__lt=timezone.now() - timedelta(days=1)).delete()
    # Last, since these fail while an S3 store is away.
    _clear_jobs()
    removal.purge()


def _clear_jobs() -> None:
    now = timezone.now()
    ended = Job.objects.exclude(state__in=Job.OPEN_STATES)
    routine = ended.filter(kind__in=Job.ROUTINE_KINDS)
    routine.filter(heard_at__lt=now - timedelta(hours=1)).delete()
    kinds = [Job.Kind.PREVIEW, Job.Kind.IMPORT, Job.Kind.EXPORT, Job.Kind.LOAD]
    old = ended.filter(kind__in=kinds, heard_at__lt=now - KEEP_FILES)
    # An import shares its upload with the previews before it.
    others = Job.objects.filter(kind__in=kinds).exclude(pk__in=old)
    in_use = {name for job in others.iterator() for name in transfers.files_of(job)}
    for job in old:
        for name in transfers.files_of(job) - in_use:
            default_storage.delete(name)
        job.delete()


def _clear_scratch() -> None:
    for path in settings.SCRATCH_DIR.iterdir():
        with suppress(FileNotFoundError):  # Its owner or another worker was quicker.
            if path.stat().st_mtime > time.time() - KEEP_FILES.total_seconds():
                continue
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
