"""What `Lab.call` runs, in one lasting process whose default database is the site's."""

import os
import pickle
import sys
from dataclasses import replace

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
django.setup()

from django.db import close_old_connections  # noqa: E402
from django.db.models import Count  # noqa: E402
from django.utils import timezone  # noqa: E402

from annotator.models import Job, ModelVersion, Project  # noqa: E402
from annotator.services import broker, importing, indexing, jobs, projects, training  # noqa: E402
from benchmarks.load.inside import logged_in, numbered_copies  # noqa: E402, F401
from mlcore.annotations import spans_of  # noqa: E402
from mlcore.formats import Corpus  # noqa: E402
from tests.mlcore.marked_text import SCHEMA, toy_corpus  # noqa: E402


def add_project(unannotated, model, settings):
    """Its gold has no relations, so that a training takes seconds."""
    project = projects.create(f"Project {Project.with_removed.count() + 1}", schema=SCHEMA)
    gold = [replace(one, items=tuple(spans_of(one.items))) for one in toy_corpus()]
    importing.import_corpus(project, Corpus(gold), gold=True)
    texts = [replace(one, items=None) for one in numbered_copies(gold, unannotated)]
    importing.import_corpus(project, Corpus(texts))
    indexing.take_all(project, lambda fraction, stage: None)
    if model:
        version = ModelVersion(project=project)
        training.store(version, model)
        training.register(version)
    Project.objects.filter(pk=project.pk).update(**settings)
    return project.pk


def jobs_of(project, kind):
    found = Job.objects.filter(project=project, kind=kind).order_by("pk")
    return list(found.values("id", "state", "attempt", "error", "result", "created_at", "heard_at"))


def fall_silent(project, kind, **conditions):
    """As if a minute had passed with no word of these jobs."""
    still_open = Job.objects.filter(project=project, kind=kind, state__in=Job.OPEN_STATES)
    still_open.filter(**conditions).update(heard_at=timezone.now() - 2 * jobs.SILENCE)


def sweep():
    jobs.sweep()


def deliver_again(job):
    assert broker.wake(jobs.QUEUES[Job.objects.get(pk=job).kind], job)


def drop_projects():
    Project.objects.update(removed_at=timezone.now())
    for job in Job.objects.filter(state__in=Job.OPEN_STATES):
        jobs.cancel(job)


def versions(project):
    found = ModelVersion.objects.filter(project=project).order_by("number")
    return list(found.values_list("number", flat=True))


def live_folder(project):
    return training.folder_of(Project.objects.get(pk=project).active_model)


def documents(project, related, **conditions):
    """How many rows of the `related` table each document has."""
    found = Project.objects.get(pk=project).documents.filter(**conditions)
    return list(found.annotate(rows=Count(related)).values_list("rows", flat=True))


if __name__ == "__main__":
    while sys.stdin.buffer.peek(1):
        function, arguments, options = pickle.load(sys.stdin.buffer)
        close_old_connections()
        pickle.dump(globals()[function](*arguments, **options), sys.stdout.buffer)
        sys.stdout.buffer.flush()
