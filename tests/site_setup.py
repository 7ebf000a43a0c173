"""What `Site.call` runs in a process of its own, where the site's database is the default one."""

import json
import os
import pickle
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402

from annotator.models import Job, Membership, Project  # noqa: E402
from annotator.services import importing, projects, site  # noqa: E402
from mlcore.formats import Corpus  # noqa: E402
from tests.annotator import made_versions  # noqa: E402


def add_user(name, password, project_id, role):
    user = User.objects.create_user(name, password=password, is_superuser=project_id is None)
    if project_id:
        Membership.objects.create(project_id=project_id, user=user, role=role)


def add_project(documents, schema, gold, guidelines):
    name = f"Project {Project.objects.count() + 1}"
    project = projects.create(name, schema=schema, guidelines=guidelines)
    importing.import_corpus(project, Corpus(documents), gold=gold)
    return project.pk, name, list(project.documents.order_by("pk").values_list("pk", flat=True))


def add_version(project_id, folder):
    from tests import toy_model

    toy_model.add_version(Project.objects.get(pk=project_id), folder)


def add_versions(project_id):
    """All that the Models pages can show, with no training."""
    project = Project.objects.get(pk=project_id)
    made_versions.add_gold(project, range(40))
    made_versions.made_version(project)
    made_versions.add_gold(project, range(40, 60))
    made_versions.made_version(project, made_versions.mislabelling)
    curves = [{"name": "Spans", "twin": twin, "losses": [3, 2, 1.5]} for twin in (False, True)]
    project.versions.update(curves=curves, accepted=5, corrected=2, rejected=1)
    project.jobs.create(kind="audit", state="done")
    made_versions.add_doubt(project.documents.last())


def jobs():
    return list(Job.objects.order_by("pk").values("kind", "state", "attempt", "error"))


if __name__ == "__main__":
    site.migrate()
    function, arguments = pickle.load(sys.stdin.buffer)
    print(json.dumps(globals()[function](*arguments)))
