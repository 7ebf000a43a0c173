"""Makes a small data folder for tests/fixtures, which every later version must open whole.

Run `python -m tests.kept_site OUT.zip` at a release, and keep the earlier ones.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import django
import msgspec
from msgspec.structs import replace

from tests.site import ADMIN, PASSWORD


def fill():
    """Through the pages and the API, as people would. The annotations are made up for the test."""
    from django.contrib.auth.models import User

    from annotator.models import ModelVersion, Role
    from annotator.services import corrections, preannotating, projects, removal, terms, training
    from annotator.services.access import Member
    from mlcore.recipes.options import Options
    from mlcore.recipes.presets import PRESETS
    from mlcore.recipes.settings import FastTextRecipe, RelationRecipe
    from mlcore.training.train import train
    from tests.annotator import team
    from tests.annotator.conftest import Person
    from tests.mlcore.marked_text import SCHEMA, toy_corpus

    lead = User.objects.create_superuser(ADMIN, password=PASSWORD)
    removal.delete_project(projects.create("Deleted", lead))
    project = projects.create("Kept", lead, SCHEMA, "Mark **whole** phrases.")
    member = Member(lead, project, Role.ADMIN)
    team.add(project, *toy_corpus())
    terms.replace(project, {"zinc oxide": "Material"})
    relations = RelationRecipe(token_size=8, filters=((3, 8),), hidden_size=16, parents=True)
    PRESETS["classic"] = replace(
        PRESETS["classic"], vectors=FastTextRecipe(size=8), relations=relations
    )
    with tempfile.TemporaryDirectory() as folder:
        train(toy_corpus(), SCHEMA, Path(folder), Options("classic", "blank:en"))
        training.store(version := ModelVersion(project=project), Path(folder))
    training.register(version)

    team.configure(project, annotators=2)
    texts = [
        "Zinc oxide and iron melt.",
        "Let 𝛼 scale graphene.\r\nIt is thin.",
        "Tin crys.",
        "No.",
    ]
    disputed, started, misspelt, unwanted = team.add(project, *texts)
    one, two = (Person(name, project, "annotator") for name in ("one", "two"))
    reviewer = Person("reviewer", project, "reviewer")
    iron = team.mark(disputed, "iron")
    one.do(disputed, team.mark(disputed, "Zinc oxide"), iron, team.link("Zinc", "iron", "Kind-of"))
    two.do(disputed, team.mark(disputed, "Zinc"), iron, team.mark(disputed, "melt", "Task"))
    team.decide(reviewer, disputed, [("Material", "Zinc oxide")], [("Task", "melt")])
    first, second = (team.mark(started, "graphene", name) for name in ("Task", "Material"))
    note = {"kind": "note", "id": "N1", "type": "Note", "target": "graphene", "text": "Or 𝛼?"}
    answers = [
        one.edit(started, 0, (None, first)),
        one.edit(started, 1, (first, second), (None, note)),
        one.send(started, "comments", text="Is a symbol a material?"),
        two.edit(misspelt, 0, (None, team.mark(misspelt, "Tin"))),
    ]
    for answer in answers:
        assert answer.status_code < 300, answer.text
    corrections.correct(member, misspelt, "Tin cries.")
    admin = Person("admin", project, "admin")
    admin.act(project, "delete", unwanted)
    preannotating.request(member)
    admin.post(f"/projects/{project.pk}/export/", {"format": "jsonl"})
    team.work()
    admin.get(f"/projects/{project.pk}/search/?phrase=iron")


def facts():
    """What people made, as this version reads it."""
    from annotator.models import Document, Project
    from annotator.services import history

    def states(one):
        revisions = range(one.first_revision, one.revision + 1)
        return [list(history.state_at(one, number).values()) for number in revisions]

    def about(document):
        sets = history.sets_on(document)
        return {
            "text": [document.name, document.text, document.status, document.removed_at],
            "sets": {one.title: states(one) for one in sets},
            "comments": list(document.comments.order_by("pk").values_list("text", "created_at")),
            "steps": list(document.steps.order_by("pk").values_list("text", flat=True)),
            "suggested": document.suggestion_sets.count(),
        }

    found = {
        project.name: {
            "settings": [project.schema, project.guidelines, project.removed_at],
            "members": dict(project.memberships.values_list("user__username", "role")),
            "documents": {d.pk: about(d) for d in Document.with_removed.filter(project=project)},
        }
        for project in Project.with_removed.all()
    }
    return msgspec.json.decode(msgspec.json.encode(found))


def set_up():
    os.environ |= {"DJANGO_SETTINGS_MODULE": "webapp.settings"}
    django.setup()
    from annotator.services import site

    site.migrate()


def make(out):
    from django.conf import settings
    from django.db import connection

    with tempfile.TemporaryDirectory() as scratch:
        data, kept = Path(scratch, "made"), Path(scratch, "kept")
        os.environ |= dict.fromkeys(
            ("DATABASE_URL", "CELERY_BROKER_URL", "GLOSSATOR_FILES", "GLOSSATOR_URL"), ""
        )
        os.environ |= {"GLOSSATOR_DATA_DIR": str(data), "GLOSSATOR_ALLOWED_HOSTS": "testserver"}
        set_up()
        settings.STATIC_ROOT.mkdir(parents=True)
        fill()
        # No caches, and no secret key.
        shutil.copytree(data / "files", kept / "data/files")
        connection.cursor().execute("VACUUM INTO %s", [str(kept / "data/glossator.sqlite3")])
        (kept / "facts.json").write_text(json.dumps(facts(), indent=1))
        shutil.make_archive(str(out.with_suffix("")), "zip", kept)


if __name__ == "__main__":
    if sys.argv[1] == "--facts":
        set_up()
        print(json.dumps(facts()))
    else:
        make(Path(sys.argv[1]))
