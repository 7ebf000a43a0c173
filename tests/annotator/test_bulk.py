"""Pre-annotating and ranking a project, with a real model and the worker's own runner."""

import msgspec
import pytest
from django.core.files.storage import default_storage

from annotator.models import Document, Job, ModelVersion, Role, SuggestionSet
from annotator.services import importing, jobs, preannotating, projects, queue, suggesting, training
from annotator.services.access import Member
from mlcore import documents as plain
from mlcore.errors import UserError
from mlcore.formats import Corpus
from mlcore.recipes.options import Options
from mlcore.training.train import train
from tests.mlcore.marked_text import SCHEMA, toy_corpus
from workers import runner

KNOWN = toy_corpus()[0].text
STRANGE = "Quartz fibres coat the boron nitride crucible. Our aim is sintering zirconia powders."


@pytest.fixture(scope="module")
def manifest():
    folder = training.folder_of(ModelVersion(folder="models/bulk"))
    assert not default_storage.exists("models/bulk")
    return train(toy_corpus(), SCHEMA, folder, Options(twin=False))


@pytest.fixture
def member(outsider, manifest):
    project = projects.create("Toys", outsider.user, SCHEMA)
    texts = [plain.Document(f"known {n}", f"{KNOWN}{' ' * n}") for n in range(4)]
    documents = [toy_corpus()[1], *texts, plain.Document("strange", STRANGE)]
    importing.import_corpus(project, Corpus(documents), gold=True)
    stored = msgspec.json.encode(manifest).decode()
    training.activate(project.versions.create(number=1, folder="models/bulk", manifest_json=stored))
    return Member(outsider.user, project, Role.ADMIN)


def test_preannotating_needs_a_model(project, admin):
    with pytest.raises(UserError, match="Train one"):
        preannotating.request(Member(admin.user, project, Role.ADMIN))


def test_a_cancelled_preannotation_keeps_its_work_and_the_next_does_the_rest(member, monkeypatch):
    monkeypatch.setattr(preannotating, "_MOST_DOCUMENTS", 2)
    store, stored = suggesting.store, []
    job = preannotating.request(member)

    def store_and_cancel(sets):
        store(sets)
        stored.append(len(sets))
        jobs.cancel(job)

    monkeypatch.setattr(suggesting, "store", store_and_cancel)
    runner.run(job.pk)
    assert SuggestionSet.objects.count() == 2

    again = preannotating.request(member)
    runner.run(again.pk)
    again.refresh_from_db()
    assert stored == [2, 2, 1]
    assert again.result["summary"] == "Version 1 has suggestions for 5 documents."
    assert '"Material"' in SuggestionSet.objects.get(document__name="known 3").entries_json


def test_ordered_by_learning_the_queue_starts_with_the_strange_text(member):
    ids = dict(member.project.documents.values_list("name", "pk"))
    member.project.order_by_learning = False
    assert queue.upcoming(member, 0, 2) == [ids["known 0"], ids["known 1"]]

    member.project.order_by_learning = True
    queue.request_ranking(member.project)
    runner.run(Job.objects.get(kind=Job.Kind.RANK).pk)
    late = Document.objects.create(project=member.project, name="late", text="Tin.")
    order = queue.upcoming(member, 0, 10)
    assert (order[0], order[-1], len(set(order))) == (ids["strange"], late.pk, 6)
    assert queue.upcoming(member, ids["strange"], 10) == order[1:]
