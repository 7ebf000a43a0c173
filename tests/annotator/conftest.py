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

    def fetch(self, document):
        return self.get(f"/api/v1/documents/{document.pk}/").json()

    def edit(self, document, base_revision, *changes, batch=None):
        """Each change is a pair of the entry before and after."""
        operations = [
            {"id": (old or new)["id"], "before": old, "after": new} for old, new in changes
        ]
        body = {
            "batch": batch or uuid.uuid4().hex,
            "base_revision": base_revision,
            "operations": operations,
        }
        return self.post(f"/api/v1/documents/{document.pk}/edits/", body, "application/json")

    def finish(self, document, revision, **options):
        body = {"revision": revision, **options}
        return self.post(f"/api/v1/documents/{document.pk}/finish/", body, "application/json")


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
