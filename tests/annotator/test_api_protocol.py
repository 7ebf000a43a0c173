"""Tokens, pages of lists, errors and the schema."""

import re

import pytest
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from annotator.api import openapi
from annotator.models import Token
from annotator.services import accounts, projects
from tests.annotator import team
from tests.annotator.api_scene import Script

ME = "/api/v1/me/"


def status_with(secret):
    return Client(HTTP_AUTHORIZATION=f"Bearer {secret}").get(ME).status_code


def test_a_token_is_shown_once_kept_as_a_hash_and_ends_when_revoked(annotator):
    made = annotator.post("/tokens/", {"name": "<b>laptop"})
    secret = re.search(r"glossator_[0-9a-f]{64}", made.text)[0]
    assert "no-store" in made["Cache-Control"]
    assert secret[10:] not in str([*Token.objects.values(), *annotator.session.items()])
    assert (status_with(secret), status_with(Token.objects.get().digest)) == (200, 401)
    again = annotator.post("/tokens/", {"name": "<b>laptop"}).text
    assert ("glossator_" in again, "<b>laptop" in again, "Never" in again) == (False,) * 3
    assert "already have a token called &lt;b&gt;laptop" in again
    annotator.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert status_with(secret) == 401


@pytest.mark.parametrize("name", ["", " ", "a\0b", "x" * 101])
def test_a_token_needs_a_name(annotator, name):
    assert "printable characters" in annotator.post("/tokens/", {"name": name}).text
    assert not Token.objects.exists()


def test_a_wrong_token_is_refused_even_beside_a_login(annotator):
    assert annotator.get(ME, HTTP_AUTHORIZATION="Bearer ö").status_code == 401
    assert annotator.get(ME, HTTP_AUTHORIZATION="Basic b3V0ZXI6cHJveHk=").status_code == 200


def test_a_new_password_ends_its_owners_tokens_alone(annotator, admin):
    theirs, other = Script(annotator).secret, Script(admin).secret
    visitor, password = Client(), "annealing-furnace-7"
    form = visitor.get(accounts.reset_path(admin.user, annotator.user)).url
    assert status_with(theirs) == 200
    visitor.post(form, {"new_password1": password, "new_password2": password})
    assert (status_with(theirs), status_with(other)) == (401, 200)


def test_a_login_that_hashes_the_password_anew_ends_no_token(annotator):
    secret, old = Script(annotator).secret, make_password("tin", salt="short")
    User.objects.filter(pk=annotator.user.pk).update(password=old)
    assert Client().login(username="annotator", password="tin")
    assert not User.objects.filter(password=old).exists()
    assert status_with(secret) == 200
    User.objects.update(is_active=False)
    assert status_with(secret) == 401


def test_a_login_uploads_with_its_csrf_token_and_not_without(admin, project):
    strict, url = Client(enforce_csrf_checks=True), f"/api/v1/projects/{project.pk}/terms/"
    strict.force_login(admin.user)
    token = strict.get("/api/docs/").cookies["csrftoken"].value
    for header, status in (("", 403), (token, 200)):
        form = {"file": SimpleUploadedFile("terms.txt", b"zinc")}
        assert strict.post(url, form, HTTP_X_CSRFTOKEN=header).status_code == status


def test_following_next_gives_each_row_once_and_keeps_the_filter(admin, project):
    team.add(project, *(f"Text {n}." for n in range(7)))
    script, names = Script(admin, project), []
    url = f"{script.base}documents/?name=ADDED&page_size=3"
    while url:
        page = script.get(url).json()
        url, names = page["next"], names + [row["name"] for row in page["results"]]
    assert (page["count"], names) == (7, [f"added-{n:03}" for n in range(3, 10)])
    assert script.read("documents/?page=9") == {"count": 10, "next": None, "results": []}


@pytest.mark.parametrize(
    ("method", "address", "body", "status"),
    [
        ("GET", "/api/", b"", 404),
        ("POST", "/api/v2/projects/", b"", 404),
        ("GET", "/api/v1/projects", b"", 404),
        ("GET", "/api/docs/LICENSE", b"", 404),
        ("GET", f"members/{'9' * 30}/", b"", 405),
        ("DELETE", f"members/{'9' * 30}/", b"", 404),
        ("GET", f"jobs/{'9' * 5000}/", b"", 404),
        ("GET", "jobs/%00/", b"", 404),
        ("POST", "schema/brat_settings/", b"{}", 404),
        ("GET", "documents/?name=%00", b"", 400),
        ("GET", "documents/?page_size=501", b"", 400),
        ("GET", "documents/?stauts=gold", b"", 400),
        ("GET", "documents/?" + "a=1&" * 30_000, b"", 400),
        ("PATCH", "", b"{", 400),
        ("PATCH", "", b"[]", 400),
        ("PATCH", "", b'{"name": "\xff"}', 400),
        ("PATCH", "", rb'{"name": "\ud800"}', 400),
        ("PATCH", "", rb'{"guidelines": "\u0000"}', 400),
        ("PATCH", "", b'{"name": ' + b"[" * 100_000, 400),
        ("POST", "documents/actions/", b'{"action": "reopen", "documents": [1e30]}', 400),
        ("POST", "imports/", b"{}", 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_error_has_one_shape(admin, project, method, address, body, status):
    url = address if address.startswith("/") else f"/api/v1/projects/{project.pk}/{address}"
    answer = admin.generic(method, url, body, "application/json", HTTP_ACCEPT="text/html")
    assert (answer.status_code, list(answer.json()["error"])) == (status, ["code", "message"])


def test_a_request_past_the_size_limit_gets_that_shape_too(admin, settings):
    settings.MAX_UPLOAD_BYTES = 1
    answer = admin.post("/api/v1/projects/", {"name": "Alloys"}, "application/json")
    assert (answer.status_code, answer.json()["error"]["code"]) == (413, "invalid")


def test_a_broken_form_and_a_form_in_place_of_json_are_refused(admin, project):
    for client in (admin, Script(admin)):
        base = f"/api/v1/projects/{project.pk}/"
        broken = client.generic("POST", f"{base}imports/", b"x", "multipart/form-data")
        for answer in (broken, client.post(f"{base}training/", {"preset": "classic"})):
            assert answer.json()["error"]["code"] == "invalid"


@pytest.mark.parametrize(("fault", "status"), [(KeyError, 500), (OperationalError, 503)])
def test_a_fault_of_the_server_has_that_shape_and_keeps_its_details(
    admin, monkeypatch, caplog, fault, status
):
    def fail(project):
        raise fault("inner workings")

    monkeypatch.setattr(projects, "with_status_counts", fail)
    admin.raise_request_exception = False
    answer = admin.get("/api/v1/projects/")
    assert (answer.status_code, list(answer.json())) == (status, ["error"])
    assert ("inner workings" in answer.text, "inner workings" in caplog.text) == (False, True)


def test_the_schema_is_valid_and_describes_bodies_and_answers():
    openapi.document.cache_clear()
    schema = openapi.document()
    validate_schema(schema)
    assert not GENERATOR_STATS
    shapes = schema["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/([^']+)", str(schema))) == set(shapes)
    assert all(one["summary"] for path in schema["paths"].values() for one in path.values())
    edits = schema["paths"]["/api/v1/documents/{document_id}/edits/"]["post"]
    assert "EditBatch" in str(edits["requestBody"])
    assert list(edits["responses"]) == ["200", "409", "default"]
    assert shapes["Span"]["required"] == ["kind", "id", "type", "fragments"]
