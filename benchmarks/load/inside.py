"""What the benchmark does in the site's own database.

`python -m benchmarks.load.inside fill GOLD OPEN PEOPLE` and `... wait` run with its environment.
"""

import json
import os
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import django

from benchmarks.corpus import corpus_at
from mlcore.documents import Document
from mlcore.formats import Corpus


def numbered_copies(documents: Sequence[Document], count: int) -> list[Document]:
    """No two have the same text, so no cache spares the site any work."""
    return [
        replace(one, name=f"{one.name}-{number}", text=f"{one.text} This is copy {number}.")
        for number, one in enumerate(islice(cycle(documents), count))
    ]


def logged_in(name: str, project_id: int, role: str) -> dict[str, str]:
    """A new member, as the cookies of their login."""
    from django.contrib.auth.models import User
    from django.test import Client

    from annotator.models import Membership

    user, client = User.objects.create_user(name), Client()
    Membership.objects.create(project_id=project_id, user=user, role=role)
    client.force_login(user)
    return {key: cookie.value for key, cookie in client.cookies.items()}


def fill(gold: int, unannotated: int, people: int) -> None:
    """Project 1 is to work in, and project 2 to import into. Writes `logins.json`."""
    from annotator.services import importing, indexing, projects

    source = corpus_at("scienceie/train")
    project = projects.create("Load", schema=source.schema)
    projects.create("Arrivals")
    importing.import_corpus(project, Corpus(source.documents[:gold]), gold=True)
    texts = numbered_copies(corpus_at("scienceie/dev", "scienceie/test").documents, unannotated)
    importing.import_corpus(project, Corpus([replace(one, items=None) for one in texts]))
    indexing.take_all(project, lambda fraction, stage: None)
    logins = [logged_in(f"annotator-{n}", project.pk, "annotator") for n in range(people)]
    Path("logins.json").write_text(json.dumps(logins))


def wait() -> None:
    """Until project 2's import is done, and all of it can be searched."""
    from annotator.models import Job
    from annotator.services import indexing

    while (job := Job.objects.get(kind=Job.Kind.IMPORT)).is_open or indexing.is_behind(job.project):
        time.sleep(0.5)
    if job.state != Job.State.DONE:
        sys.exit(f"The import failed. {job.error}")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    if sys.argv[1] == "fill":
        fill(*map(int, sys.argv[2:]))
    else:
        wait()
