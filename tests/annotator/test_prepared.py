from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from annotator.models import Document, Project
from annotator.models.prepared import insert, prepared, store


@pytest.fixture
def ids(transactional_db):
    project = Project.objects.create(name="Prepared")
    rows = [{"project_id": project.pk, "name": name, "text": name * 2} for name in "abc"]
    insert(Document, rows)
    return dict(project.documents.values_list("name", "pk"))


def test_a_query_is_built_once_and_runs_with_each_call_s_values(ids):
    built = []

    @prepared
    def after(key, *, most):
        built.append(most)
        return Document.objects.filter(pk__gt=key).order_by("pk").values_list("text")[:most]

    assert after(ids["a"], most=1) == [("bb",)]
    assert after(ids["b"], most=1) == [("cc",)]
    assert after(ids["a"], most=2) == [("bb",), ("cc",)]
    assert after(2**80, most=2) == after(None, most=2) == []
    assert built == [1, 2]


def test_threads_never_get_each_other_s_rows(ids):
    named = prepared(lambda name: Document.objects.filter(name=name).select_related("project"))

    def ask(name):
        try:
            return {(one.text, one.project.name) for _ in range(200) for one in named(name)}
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(ask, "abc")) == [{(name * 2, "Prepared")} for name in "abc"]


def test_a_row_gets_its_defaults_and_only_the_named_fields_are_stored(ids):
    document = Document.objects.get(pk=ids["a"])
    assert (document.status, document.indexed, document.removed_at) == ("new", False, None)
    document.status, document.text = "gold", "Not this."
    store(document, "status")
    assert list(Document.objects.order_by("pk").values_list("status", "text")[:2]) == [
        ("gold", "aa"),
        ("new", "bb"),
    ]


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="another"),
    ],
)
def test_a_login_that_has_ended_is_refused_at_once(db, client, end):
    client.force_login(User.objects.create_user("reader"))
    assert client.get("/api/v1/me/").status_code == 200
    end()
    assert client.get("/api/v1/me/").status_code == 401
