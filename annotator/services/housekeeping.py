"""Removing what ended jobs and killed processes leave behind."""

import shutil
import time
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.models import Job, Worker

KEEP_FILES = timedelta(days=7)


def tidy() -> None:
    now = timezone.now()
    ended = Job.objects.exclude(state__in=Job.OPEN_STATES)
    ended.filter(kind=Job.Kind.SUGGEST, heard_at__lt=now - timedelta(hours=1)).delete()
    for job in ended.filter(
        kind__in=[Job.Kind.IMPORT, Job.Kind.EXPORT], heard_at__lt=now - KEEP_FILES
    ):
        for name in (*job.parameters.get("uploads", {}), *filter(None, [job.result.get("file")])):
            default_storage.delete(name)
        job.delete()
    Worker.objects.filter(heard_at__lt=now - KEEP_FILES).delete()
    for path in settings.SCRATCH_DIR.iterdir():
        if path.stat().st_mtime < time.time() - KEEP_FILES.total_seconds():
            shutil.rmtree(path, ignore_errors=True)
