"""Ordering a training, on the page and by the API."""

import pytest

from annotator.models import Document, Job
from annotator.services import training


@pytest.fixture(autouse=True)
def enough_gold(project):
    for number in range(10):
        Document.objects.create(project=project, name=str(number), text="Tin.", status="gold")


@pytest.fixture
def page(project):
    return f"/projects/{project.pk}/models/"


@pytest.fixture
def api(project):
    return f"/api/v1/projects/{project.pk}/training/"


def test_the_form_orders_a_system_and_the_project_keeps_its_encoder(admin, project, page):
    admin.post(page, {"preset": "quick", "encoder": " a/b ", "spans": "ntnu-2"})
    project.refresh_from_db()
    order = {"preset": "quick", "advanced": {"spans": "ntnu-2"}, "force": False}
    assert (Job.objects.get().parameters, project.encoder) == (order, "a/b")


def test_choices_that_clash_are_explained_and_kept_on_the_page(admin, page):
    answer = admin.post(page, {"preset": "quick", "relations": "scnn", "input": "sentence"}).text
    assert "choose cnn" in answer
    assert 'value="sentence" selected' in answer
    assert not Job.objects.exists()


def test_the_api_orders_one_training_at_a_time(admin, project, api):
    order = {"preset": "classic", "advanced": {"relations": "cnn"}, "terms": ["tin"]}
    assert admin.get(api).json() == {"job": None, "live": None}
    answer = admin.post(api, order, "application/json")
    assert (answer.status_code, answer.json()["job"]["state"]) == (202, "queued")
    again = admin.post(api, {"terms": []}, "application/json")
    assert (again.status_code, again.json()["error"]["code"]) == (409, "busy")
    assert Job.objects.get().parameters["advanced"] == {"relations": "cnn"}
    assert training.terms_of(project) == ["tin"]


@pytest.mark.parametrize(
    "order",
    [{"preset": "fancy"}, {"advanced": {"spans": "x"}}, {"terms": ["\0"]}, {"encoder": "\0"}],
)
def test_a_wrong_order_is_refused(admin, api, order):
    assert admin.post(api, order, "application/json").status_code == 400
    assert not Job.objects.exists()
