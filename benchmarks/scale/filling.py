"""Fills a site's database with a project that a team is half way through.

`python -m benchmarks.scale.filling COUNT` runs with that site's environment.
"""

import os
import random
import sys
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice

import django

from benchmarks.corpus import corpus_at
from mlcore.formats import Corpus

PEOPLE, DAYS = 5, 200


def fill(count: int) -> None:
    """Half is gold, a fifth waits for review with two people's work, and the rest is new."""
    from django.contrib.auth.models import User
    from django.db.models import F
    from django.utils import timezone

    from annotator.models import AnnotationSet, Assignment, WorkDay
    from annotator.services import importing, indexing, projects

    source, chance = corpus_at("scienceie/train", "scienceie/dev"), random.Random(0)
    documents = [
        replace(one, name=f"{one.name}-{n}", text=f"{one.text} This is text number{n}.")
        for n, one in enumerate(islice(cycle(source.documents), count))
    ]
    gold, waiting = documents[: count // 2], documents[count // 2 : count * 7 // 10]
    project = projects.create("Scale", schema=source.schema)
    importing.import_corpus(project, Corpus([replace(one, items=None) for one in documents]))
    importing.import_corpus(project, Corpus(gold), gold=True)
    people = [User.objects.create_user(f"annotator-{n}") for n in range(PEOPLE)]
    for number, user in enumerate(people):
        theirs = waiting[number::PEOPLE] + waiting[(number + 1) % PEOPLE :: PEOPLE]
        importing.import_corpus(project, Corpus(theirs), member=user)

    # Through the services, finishing each of these would take most of the run.
    project.assignments.all().delete()
    AnnotationSet.objects.exclude(annotator=None).update(finished_revision=F("revision"))
    project.documents.filter(status="started").update(status="review", opinions=2)
    ids, now = list(project.documents.order_by("pk").values_list("pk", flat=True)), timezone.now()
    Assignment.objects.bulk_create(
        Assignment(
            project=project,
            document_id=pk,
            user=people[(n - back) % PEOPLE],
            state="done",
            seconds=chance.uniform(10, 600),
            first_done_at=now - timedelta(minutes=n),
        )
        for part in (ids[: len(gold)], ids[len(gold) : len(gold) + len(waiting)])
        for n, pk in enumerate(part)
        for back in (0, 1)
    )
    days = min(DAYS, count // 100)
    WorkDay.objects.bulk_create(
        WorkDay(project=project, user=user, day=now - timedelta(days=back), done=70)
        for user in people
        for back in range(days)
    )
    project.annotators = 2
    project.save()
    indexing.take_all(project, lambda fraction, stage: None)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    fill(int(sys.argv[1]))
