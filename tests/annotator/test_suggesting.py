"""What a person is offered, with a real model that knows a toy corpus by heart."""

import msgspec
import pytest

from annotator.models import Job, SuggestionSet
from annotator.services import importing, projects, training
from mlcore.documents import Document
from mlcore.formats import Corpus
from mlcore.suggesting.suggestions import as_suggestions
from mlcore.training.holdout import is_held_out
from tests.annotator.team import work
from tests.mlcore.marked_text import SCHEMA, toy_corpus, toy_document
from tests.toy_model import add_version
from workers.loaded_models import model_in, warm_up

TEXT = toy_document("sodium", "Na", "sand").text


@pytest.fixture
def go_live(toy_model):
    return lambda project: add_version(project, toy_model)


@pytest.fixture
def project(db, go_live):
    created = projects.create("Toys", schema=SCHEMA)
    texts = [TEXT, "Long. " * 1000, *(document.text for document in toy_corpus())]
    importing.import_corpus(created, Corpus([Document(f"d{n:02}", t) for n, t in enumerate(texts)]))
    go_live(created)
    return created


@pytest.fixture
def first(project):
    return project.documents.get(name="d00")


def offered(person, document):
    person.fetch(document)
    work()
    return person.fetch(document)["suggestions"]


def span_on(words, offer):
    place = [[TEXT.index(words), TEXT.index(words) + len(words)]]
    return next(item for item in offer["items"] if item.get("fragments") == place)


def test_the_suggestions_are_the_models_annotations_and_come_with_runners_up(annotator, first):
    offer = offered(annotator, first)
    model = model_in(training.folder_of(first.project.active_model))
    (items,) = model.annotate([Document("", TEXT)], first.project.schema)
    assert offer["items"] == msgspec.json.decode(msgspec.json.encode(as_suggestions(items, 1)))
    (glass,), (warm,) = (span_on(words, offer)["fragments"] for words in ("glass", "warm"))
    assert [*glass, "Material", span_on("glass", offer)["confidence"]] in offer["hints"]["spans"]
    assert [*warm, "Heat", *glass, "Material", "Theme"] in offer["hints"]["links"]
    assert offer["hints"]["nestings"] == [["Task", "Material"]]


def test_the_items_of_a_known_version_are_not_sent_again(annotator, first, go_live):
    offered(annotator, first)
    url = f"/api/v1/documents/{first.pk}/suggestions/?model=1"
    assert annotator.get(url).json() == {"state": "ready", "message": "", "model": 1, "links": {}}
    go_live(first.project)
    assert annotator.get(url).json()["state"] == "waiting"
    work()
    assert {item["model"] for item in annotator.get(url).json()["items"]} == {2}


def test_a_rejection_still_fits_in_the_next_version(annotator, first, go_live):
    old = span_on("glass", offered(annotator, first))
    annotator.edit(first, 0, (None, {"kind": "rejection", "id": old["id"], "type": old["type"]}))
    go_live(first.project)
    new = span_on("glass", offered(annotator, first))
    assert (new["id"], new["model"]) == (annotator.fetch(first)["entries"][0]["id"], 2)


def test_links_are_suggested_for_a_span_to_the_one_who_made_it(annotator, teammate, first):
    offer = offered(annotator, first)
    glass, start = span_on("glass", offer), TEXT.index("the glass")
    mine = {"kind": "span", "id": "mine", "type": "Material", "fragments": [[start, start + 9]]}
    annotator.edit(
        first, 0, (None, mine), (None, {"kind": "rejection", "id": glass["id"], "type": "X"})
    )
    assert annotator.fetch(first)["suggestions"]["state"] == "waiting"
    offer = offered(annotator, first)
    event = next(item for item in offer["items"] if item["kind"] == "event")
    (role,) = offer["links"]["items"]
    assert (role["source"], role["type"], role["target"]) == (event["id"], "Theme", "mine")
    assert (role["model"], offer["state"]) == (1, "ready")
    assert annotator.fetch(first)["entries"][0] == mine and not work()
    assert teammate.fetch(first)["suggestions"]["links"] == {}

    annotator.edit(first, 1, (mine, None), (None, mine | {"id": "again"}))
    (again,) = offered(annotator, first)["links"]["items"]
    assert (again["id"], again["target"]) == (role["id"], "again")


def test_a_link_that_follows_a_corrected_span_is_not_suggested_twice(annotator, first):
    glass = span_on("glass", offered(annotator, first))
    accepted = glass | {"origin": "accepted"}
    annotator.edit(first, 0, (None, accepted))
    assert annotator.fetch(first)["suggestions"]["state"] == "ready"
    ((start, end),) = glass["fragments"]
    annotator.edit(
        first, 1, (accepted, glass | {"origin": "corrected", "fragments": [[start - 4, end]]})
    )
    links = offered(annotator, first)["links"]
    assert links["items"] == [] and links["hints"]


def test_the_next_documents_are_read_one_to_a_job_and_a_long_one_elsewhere(annotator, project):
    ids = list(project.documents.order_by("pk").values_list("pk", flat=True))
    annotator.get(f"/api/v1/documents/{ids[0]}/?ahead")
    assert not Job.objects.exists()
    for key in (ids[0], ids[-1]):
        annotator.get(f"/api/v1/documents/{key}/")
    order = [(ids.index(job["document"]), job.get("queue")) for job in work()]
    assert order.index((len(ids) - 1, None)) < order.index((3, None))
    assert order[-1] == (1, "train")
    assert {ids.index(s.document_id) for s in SuggestionSet.objects.all()} == {
        0,
        1,
        2,
        3,
        len(ids) - 1,
    }


def test_a_blind_project_offers_nothing_for_a_held_out_document(annotator, project):
    held, other = (
        next(d for d in project.documents.all() if is_held_out(d.text) == out and "like" in d.text)
        for out in (True, False)
    )
    assert offered(annotator, held)["items"]
    project.blind_held_out = True
    project.save()
    for offer in (
        annotator.fetch(held)["suggestions"],
        annotator.get(f"/api/v1/documents/{held.pk}/suggestions/?model=1").json(),
    ):
        assert "held out" in offer["message"]
        assert (offer["items"], offer["hints"], offer["links"]) == ([], {}, {})
    assert "confidence" not in annotator.get(held.get_absolute_url()).text.split('id="boot"')[1]
    assert offered(annotator, other)["items"]


def test_a_link_that_no_longer_fits_a_corrected_span_is_withdrawn(annotator, first):
    offer = offered(annotator, first)
    warm, glass = span_on("warm", offer), span_on("glass", offer)
    annotator.edit(first, 0, (None, glass | {"origin": "corrected", "type": "Task"}))
    replaced = offered(annotator, first)["links"]["replaced"]
    assert replaced == [f"role:{warm['id']}:Theme:{glass['id']}"]


def test_a_worker_loads_the_live_model_ahead_and_outlasts_a_lost_one(project, annotator, first):
    model_in.cache_clear()
    warm_up()
    assert model_in.cache_info().misses == 1
    assert offered(annotator, first)["state"] == "ready"
    assert model_in.cache_info().misses == 1

    model_in.cache_clear()
    project.versions.update(folder="models/lost")
    warm_up()
    assert model_in.cache_info().currsize == 0
