import re
import uuid
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotator.models import Membership
from annotator.services import importing, projects
from mlcore.annotations import Span
from mlcore.documents import Document
from mlcore.formats import Corpus
from mlcore.schema_templates import TEMPLATES


@pytest.fixture
def project(db):
    """Two new documents, then a gold one."""
    created = projects.create("Metals", schema=TEMPLATES["scienceie"].schema)
    tin = Span(id="T1", type="Material", fragments=((0, 3),), origin="imported")
    documents = [
        Document("zinc", "Zinc melts."),
        Document("iron", "Iron rusts."),
        Document("tin", "Tin cries.", (tin,)),
    ]
    importing.import_corpus(created, Corpus(documents), gold=True)
    return created


@pytest.fixture
def documents(project):
    return SimpleNamespace(**{document.name: document for document in project.documents.all()})


class Person(Client):
    """A logged-in client, with the editor's calls."""

    def __init__(self, name, project=None, role=None):
        super().__init__()
        self.user = User.objects.create_user(name)
        if role:
            Membership.objects.create(project=project, user=self.user, role=role)
        self.force_login(self.user)

    def fetch(self, document, mode=""):
        return self.get(f"/api/v1/documents/{document.pk}/{mode}").json()

    def send(self, document, action, **body):
        return self.post(f"/api/v1/documents/{document.pk}/{action}/", body, "application/json")

    def do(self, document, *entries):
        """Make these the person's annotations, and mark the document done."""
        state = self.fetch(document)
        changes = [(old, None) for old in state["entries"]] + [(None, new) for new in entries]
        saved = self.edit(document, state["revision"], *changes)
        assert saved.status_code == 200, saved.text
        done = self.finish(document, saved.json()["revision"])
        assert done.status_code == 200, done.text
        return done.json()

    def next_document(self, project):
        """The name of the one that they are handed, or None."""
        found = re.search(r"documents/(\d+)", self.get(f"/projects/{project.pk}/next/").url)
        return found and project.documents.get(pk=found[1]).name

    def act(self, project, action, *documents, **fields):
        """On the document list. Gives the page that follows."""
        data = {"action": action, "documents": [one.pk for one in documents], **fields}
        return self.post(f"/projects/{project.pk}/documents/act/", data, follow=True).text

    def edit(self, document, base_revision, *changes, batch=None, mode=""):
        """Each change is a pair of the entry before and after."""
        operations = [
            {"id": (old or new)["id"], "before": old, "after": new} for old, new in changes
        ]
        body = {
            "batch": batch or uuid.uuid4().hex,
            "base_revision": base_revision,
            "operations": operations,
        }
        return self.send(document, f"{mode}edits", **body)

    def finish(self, document, revision, **options):
        return self.send(document, "finish", revision=revision, **options)


@pytest.fixture
def admin(project):
    return Person("admin", project, "admin")


@pytest.fixture
def reviewer(project):
    return Person("reviewer", project, "reviewer")


@pytest.fixture
def annotator(project):
    return Person("annotator", project, "annotator")


@pytest.fixture
def teammate(project):
    return Person("teammate", project, "annotator")


@pytest.fixture
def outsider(db):
    return Person("outsider")
