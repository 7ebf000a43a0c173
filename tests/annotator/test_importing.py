import pytest

from annotator.models import SuggestionSet
from annotator.services import gold, importing
from mlcore.annotations import Span
from mlcore.documents import Document
from mlcore.formats import Corpus, read_corpus


def corpus(name, text, kind="Material", key="T1"):
    return Corpus(
        [Document(name, text, (Span(id=key, type=kind, fragments=((0, 3),), origin="imported"),))]
    )


def test_annotations_become_suggestions_and_never_gold_by_default(project, annotator):
    report = importing.import_corpus(project, corpus("lead", "Lead sinks.", "Metal"))
    state = annotator.fetch(project.documents.get(name="lead"))
    assert (state["status"], state["entries"], report.new_types) == ("new", [], ["Metal"])
    assert [item["type"] for item in state["suggestions"]["items"]] == ["Metal"]
    assert [document.name for document in gold.gold_documents(project)] == ["tin"]


def test_importing_twice_makes_no_duplicates(project, annotator):
    for _ in range(2):
        report = importing.import_corpus(project, corpus("lead", "Lead sinks."))
    assert (report.added, report.already_there) == (0, 1)
    assert len(annotator.fetch(project.documents.get(name="lead"))["suggestions"]["items"]) == 1


def test_existing_gold_is_kept_and_the_report_says_so_only_when_it_differs(project):
    same = importing.import_corpus(project, corpus("tin", "Tin cries.", key="T9"), gold=True)
    other = importing.import_corpus(project, corpus("tin", "Tin cries.", "Task"), gold=True)
    assert (same.remarks, other.remarks) == ([], ["tin already has other gold, which was kept."])
    assert [document.items[0].type for document in gold.gold_documents(project)] == ["Material"]


def test_two_texts_with_one_name_both_arrive(project):
    importing.import_corpus(project, corpus("tin", "Tin melts."), gold=True)
    assert [d.text for d in gold.gold_documents(project)] == ["Tin cries.", "Tin melts."]


def test_partial_gold_is_complete_for_nothing(project):
    importing.import_corpus(project, corpus("lead", "Lead sinks."), gold=True, partial=True)
    assert [d.complete_for for d in gold.gold_documents(project)] == [None, frozenset()]


def test_an_import_that_fails_midway_leaves_nothing(project, monkeypatch):
    def full_disk(*rows):
        raise OSError("No space left on device")

    monkeypatch.setattr(SuggestionSet.objects, "bulk_create", full_disk)
    with pytest.raises(OSError, match="No space"):
        importing.import_corpus(project, corpus("lead", "Lead sinks.", "Metal"))
    project.refresh_from_db()
    assert (project.documents.count(), project.schema.span_type("Metal")) == (3, None)


def test_gold_that_stays_partial_or_complete_against_the_options_is_reported(project):
    lead, tin = corpus("lead", "Lead sinks."), corpus("tin", "Tin cries.")
    importing.import_corpus(project, lead, gold=True, partial=True)
    assert "stays partial" in importing.import_corpus(project, lead, gold=True).remarks[0]
    report = importing.import_corpus(project, tin, gold=True, partial=True)
    assert "stays complete" in report.remarks[0]


def test_iob_gold_says_nothing_of_relations_until_it_is_finished(project, reviewer, tmp_path):
    (tmp_path / "lead.iob").write_text("Lead\tB-Material\nsinks\tO\n")
    importing.import_corpus(project, read_corpus([tmp_path]), gold=True)
    assert list(gold.gold_documents(project))[-1].complete_for == {"Material", "Process", "Task"}
    lead = project.documents.get(name="lead")
    assert not reviewer.fetch(lead)["finished"]
    reviewer.finish(lead, 1)
    assert list(gold.gold_documents(project))[-1].complete_for is None
