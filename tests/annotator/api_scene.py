"""A project with one of everything that the API's addresses name, and a client for it."""

import json
import re
from functools import cache
from types import SimpleNamespace

import jsonschema
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import resolve

from annotator.api import openapi
from annotator.models import Job
from annotator.services import accounts, projects, removal, tokens
from tests.annotator import team
from tests.annotator.made_versions import add_doubt, add_gold, made_version, mislabelling

ROOT = "/api/v1/"


class Script(Client):
    """It has a person's token and no cookie. Each answer must fit the OpenAPI schema."""

    def __init__(self, person, project=None):
        self.secret = tokens.create(person.user, "script")
        super().__init__(enforce_csrf_checks=True, HTTP_AUTHORIZATION=f"Bearer {self.secret}")
        self.base = f"{ROOT}projects/{project.pk}/" if project else ROOT

    def call(self, method, address, body=None, files=None):
        """An address that starts with a slash is not under the project."""
        url = ROOT + address[1:] if address.startswith("/") else self.base + address
        if files:
            answer = self.post(url, {name: _part(value) for name, value in files.items()})
        else:
            data = "" if body is None else json.dumps(body)
            answer = self.generic(method, url, data, "application/json")
        if answer.status_code != 405:
            _check(method, url.partition("?")[0], answer)
        return answer

    def ok(self, method, address, body=None, files=None):
        answer = self.call(method, address, body, files)
        assert answer.status_code < 300, answer.text
        return answer.getvalue() if answer.streaming else answer.content and answer.json()

    def read(self, address):
        return self.ok("GET", address)

    def rows(self, address):
        return self.read(address)["results"]

    def refused(self, method, address, body=None, files=None, status=400):
        """The message."""
        answer = self.call(method, address, body, files)
        assert answer.status_code == status, answer.text
        return answer.json()["error"]["message"]

    def result(self, job):
        team.work()
        return self.read(f"jobs/{job['id']}/")["result"]


def _part(value):
    if isinstance(value, list):
        return list(map(_part, value))
    return SimpleUploadedFile(*value) if isinstance(value, tuple) else value


def _check(method, path, answer):
    route = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", resolve(path).route)
    described = openapi.document()["paths"][route][method.lower()]["responses"]
    status = str(answer.status_code)
    status = "default" if answer.status_code >= 400 and status not in described else status
    content = described[status].get("content", {})
    if "application/json" in content:
        _validator(content["application/json"]["schema"].get("$ref")).validate(answer.json())
    else:
        assert answer.streaming == bool(content)


@cache
def _validator(reference):
    shape = {"$ref": reference} if reference else {}
    return jsonschema.Draft202012Validator(shape | {"components": openapi.document()["components"]})


def set_scene(project, documents, annotator, teammate, admin):
    """Gives the ids. The words "secret" and "teammate" are in all that is not the annotator's."""
    zinc, iron, lead = documents.zinc, documents.iron, Script(admin, project)
    add_gold(project, range(30))
    made_version(project)
    made_version(project, mislabelling)
    team.configure(project, annotators=2)
    for person, key in ((annotator, "own"), (teammate, "secret")):
        person.do(iron, team.mark(iron, "Iron", key=key))
        person.edit(zinc, 0, (None, team.mark(zinc, "Zinc", key=key)))
    teammate.send(zinc, "comments", text="A secret question")
    annotator.send(zinc, "comments", text="Is zinc a material?")
    # The made versions have no weights to suggest with.
    Job.objects.filter(kind="suggest").delete()
    table = ("rows.csv", b"text,title\nLead is soft.,On lead\nGold is softer.,On gold\n")
    preview = lead.ok("POST", "imports/", files={"files": table})
    export = lead.ok("POST", "exports/", {"format": "iob"})
    team.work()
    exported = Job.objects.get(pk=export["id"])
    exported.result["listing"] = exported.result["file"]
    exported.save()
    lead.ok("POST", "documents/actions/", {"action": "delete", "filter": {"name": "d29"}})
    (faulty,) = team.add(project, "Led is soft.")
    team.correct(admin, faulty, "Lead is soft.")
    removal.delete_project(gone := projects.create("Gone", admin.user))
    admin.user.tokens.all().delete()
    return SimpleNamespace(
        corrected=faulty.pk,
        project_id=project.pk,
        gone=gone.pk,
        document_id=zinc.pk,
        reviewed=iron.pk,
        gold=documents.tin.pk,
        set_id=zinc.sets.get(annotator=annotator.user).pk,
        user_id=teammate.user.pk,
        invitation_id=accounts.invite(project, "annotator").pk,
        comment=zinc.comments.get(author=annotator.user).pk,
        preview=preview["id"],
        job_id=export["id"],
        fix_id=project.fixes.create(author=admin.user).pk,
        doubt_id=add_doubt(project.documents.get(name="d0")).pk,
        number=1,
        section="spans",
    )
