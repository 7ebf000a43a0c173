import threading

import pytest
from django.db import connection
from django.test import Client

from annotator.models import Edit
from annotator.services import gold, schemas
from mlcore.schema import SpanType

ZINC = {"kind": "span", "id": "a", "type": "Material", "fragments": [[0, 4]]}
MELTS = {"kind": "span", "id": "b", "type": "Process", "fragments": [[5, 10]]}
LINK = {"kind": "relation", "id": "r", "type": "Hyponym-of", "source": "a", "target": "b"}
REJECTION = {"kind": "rejection", "id": "s1", "type": "Task", "model": 1}


def gold_ids(project, name):
    return next(
        [item.id for item in d.items] for d in gold.gold_documents(project) if d.name == name
    )


def test_an_edit_is_stored_and_starts_the_document(annotator, documents):
    assert annotator.edit(documents.zinc, 0, (None, ZINC)).json() == {
        "revision": 1,
        "status": "started",
    }
    assert annotator.fetch(documents.zinc)["entries"] == [ZINC]


def test_a_repeated_batch_is_applied_once_even_after_later_edits(annotator, documents):
    annotator.edit(documents.zinc, 0, (None, ZINC), batch="first")
    annotator.edit(documents.zinc, 1, (ZINC, None))
    again = annotator.edit(documents.zinc, 0, (None, ZINC), batch="first").json()
    assert (again["revision"], again["entries"], Edit.objects.count()) == (2, [], 2)


def test_a_stale_batch_merges_when_it_touches_other_items(annotator, documents):
    annotator.edit(documents.zinc, 0, (None, ZINC))
    assert annotator.edit(documents.zinc, 0, (None, MELTS)).json()["entries"] == [ZINC, MELTS]


@pytest.mark.parametrize(
    ("change", "conflict"), [((ZINC, ZINC | {"type": "Task"}), "a"), ((None, LINK), "r")]
)
def test_a_stale_batch_on_a_changed_item_is_a_conflict_and_changes_nothing(
    annotator, documents, change, conflict
):
    annotator.edit(documents.zinc, 0, (None, ZINC), (None, MELTS))
    annotator.edit(documents.zinc, 1, (ZINC, None))
    response = annotator.edit(documents.zinc, 1, (None, REJECTION), change)
    assert response.status_code == 409
    assert (response.json()["conflicts"], response.json()["entries"]) == ([conflict], [MELTS])


@pytest.mark.parametrize(
    "fault",
    [
        {"fragments": [[0, 99]]},
        {"fragments": []},
        {"type": "Unknown"},
        {"kind": "blob"},
        {"extra": 1},
    ],
)
def test_an_impossible_edit_is_refused(annotator, documents, fault):
    response = annotator.edit(documents.zinc, 0, (None, ZINC | fault))
    assert (response.status_code, response.json()["error"]["code"]) == (400, "invalid")
    assert annotator.fetch(documents.zinc)["status"] == "new"


def test_an_expired_login_and_a_missing_csrf_token_are_told_apart(annotator, documents):
    url = f"/api/v1/documents/{documents.zinc.pk}/edits/"
    strict = Client(enforce_csrf_checks=True)
    assert strict.post(url).json()["error"]["code"] == "not_authenticated"
    strict.force_login(annotator.user)
    assert strict.post(url, {}, "application/json").json()["error"]["code"] == "permission_denied"


@pytest.mark.django_db(transaction=True)
def test_edits_sent_at_once_all_arrive(annotator, documents):
    def send(key):
        annotator.edit(documents.zinc, 0, (None, ZINC | {"id": key}))
        connection.close()

    threads = [threading.Thread(target=send, args=(f"k{n}",)) for n in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    state = annotator.fetch(documents.zinc)
    assert (state["revision"], len(state["entries"])) == (8, 8)


def test_gold_is_a_snapshot_without_rejections(project, annotator, documents):
    annotator.edit(documents.zinc, 0, (None, ZINC), (None, REJECTION))
    assert annotator.finish(documents.zinc, 1).json() == {
        "status": "gold",
        "notice": "",
        "next_to_do": documents.iron.pk,
    }
    annotator.edit(documents.zinc, 1, (None, MELTS))
    assert not annotator.fetch(documents.zinc)["finished"]
    assert gold_ids(project, "zinc") == ["a"]
    annotator.finish(documents.zinc, 2)
    assert gold_ids(project, "zinc") == ["a", "b"]


def test_nobody_finishes_a_revision_that_they_have_not_seen(annotator, documents):
    annotator.edit(documents.zinc, 0, (None, ZINC))
    assert annotator.finish(documents.zinc, 0).json()["entries"] == [ZINC]
    assert annotator.fetch(documents.zinc)["status"] == "started"


def test_an_annotator_neither_sees_nor_buries_the_gold(project, annotator, documents):
    assert annotator.fetch(documents.tin)["entries"] == []
    annotator.edit(documents.tin, 0, (None, ZINC))
    assert "kept beside" in annotator.finish(documents.tin, 1).json()["notice"]
    assert gold_ids(project, "tin") == ["T1"]


def test_a_reviewer_corrects_the_gold(project, reviewer, documents):
    state = reviewer.fetch(documents.tin)
    assert state["finished"]
    revision = reviewer.edit(documents.tin, state["revision"], (None, MELTS)).json()["revision"]
    reviewer.finish(documents.tin, revision)
    assert gold_ids(project, "tin") == ["T1", "b"]


def test_a_reviewer_is_asked_before_replacing_gold_that_came_meanwhile(
    project, reviewer, annotator, documents
):
    reviewer.edit(documents.zinc, 0, (None, MELTS))
    annotator.edit(documents.zinc, 0, (None, ZINC))
    annotator.finish(documents.zinc, 1)
    assert reviewer.finish(documents.zinc, 1).json()["error"]["code"] == "gold_changed"
    assert gold_ids(project, "zinc") == ["a"]
    reviewer.finish(documents.zinc, 1, replace_gold=True)
    assert gold_ids(project, "zinc") == ["b"]
    assert annotator.fetch(documents.zinc)["entries"] == [ZINC]


def test_the_next_document_skips_gold_and_what_others_have_started(annotator, teammate, documents):
    teammate.edit(documents.zinc, 0, (None, ZINC))
    assert annotator.fetch(documents.tin)["next_to_do"] == documents.iron.pk
    assert teammate.fetch(documents.tin)["next_to_do"] == documents.zinc.pk
    assert annotator.fetch(documents.iron)["next_to_do"] is None


def test_a_type_added_later_is_unknown_in_older_gold(project):
    schemas.save_type(project, SpanType(name="Device"), is_new=True)
    (older,) = gold.gold_documents(project)
    assert older.is_complete_for("Material") and not older.is_complete_for("Device")
