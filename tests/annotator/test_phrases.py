"""Suggestions before there is a model."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Job
from annotator.services import importing, phrases, training
from mlcore.documents import Document
from mlcore.formats import Corpus

ZINC = {"kind": "span", "id": "a", "type": "Material", "fragments": [[0, 4]]}


@pytest.fixture
def add(project):
    def add_document(text):
        importing.import_corpus(project, Corpus([Document(f"new {text}", text)]))
        return project.documents.get(name=f"new {text}")

    return add_document


@pytest.fixture
def upload(admin, project):
    def post(content, **fields):
        fields["file"] = SimpleUploadedFile("terms.csv", content.encode())
        return admin.post(f"/projects/{project.pk}/schema/terms/", fields, follow=True).text

    return post


def offered(person, document):
    items = person.fetch(document)["suggestions"]["items"]
    assert not any("model" in item for item in items)
    return [(item["type"], document.text[slice(*item["fragments"][0])]) for item in items]


def test_gold_is_suggested_to_all_and_unfinished_work_only_to_its_author(
    annotator, teammate, documents, add
):
    both = add("Zinc and Tin, not Tinsel.")
    annotator.edit(documents.zinc, 0, (None, ZINC))
    assert offered(annotator, both) == [("Material", "Zinc"), ("Material", "Tin")]
    assert offered(teammate, both) == [("Material", "Tin")]
    annotator.finish(documents.zinc, 1)
    assert offered(teammate, both) == offered(annotator, both) != [("Material", "Tin")]
    assert not Job.objects.exists()


def test_an_edit_starts_a_new_search_only_for_other_documents(annotator, documents, add):
    other = add("Zinc bends.")
    annotator.edit(documents.zinc, 0, (None, ZINC))
    assert offered(annotator, other) == [("Material", "Zinc")]
    offered(annotator, documents.zinc)

    annotator.edit(documents.zinc, 1, (ZINC, ZINC | {"type": "Process"}))
    searches = phrases._suggested.cache_info().misses
    offered(annotator, documents.zinc)
    assert phrases._suggested.cache_info().misses == searches
    assert offered(annotator, other) == [("Process", "Zinc")]


def test_a_texts_own_gold_is_not_given_away(annotator, documents, add):
    assert offered(annotator, documents.tin) == offered(annotator, add("Tin cries.")) == []


def test_a_phrase_that_the_gold_mostly_leaves_unmarked_is_not_suggested(annotator, add):
    annotator.finish(add("Tin soldiers."), 0)
    assert offered(annotator, add("Tin melts.")) == []


def test_terms_are_suggested_with_their_type_or_the_one_chosen(annotator, project, add, upload):
    document = add("Laser  ablation of zinc oxide in argon.")
    terms = "term,type\nzinc,Material\nzinc oxide,material\nlaser ablation,\nargon,Gas\n"
    assert "not in the schema" in upload(terms)
    assert offered(annotator, document) == [("Material", "zinc oxide")]
    upload(terms, type="Process")
    assert [name for name, _ in offered(annotator, document)] == ["Process", "Material", "Process"]
    assert training.terms_of(project) == ["zinc", "zinc oxide", "laser ablation", "argon"]

    training.keep_inputs(project, None, {"zinc": "", "of": "", "argon": "task"})
    assert offered(annotator, document) == [("Material", "zinc"), ("Task", "argon")]


def test_a_file_that_is_no_term_list_leaves_the_list_as_it_was(project, upload):
    upload("zinc,Material\n")
    assert "too long for a term" in upload("word " * 100)
    assert training.terms_of(project) == ["zinc"]
