import json

import pytest
from django.db import connection

from annotator.models import Edit, SuggestionSet
from annotator.services import gold, importing, projects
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


def test_an_import_that_fails_midway_leaves_no_document_without_its_annotations(project):
    def full_disk(execute, sql, *rest):
        if sql.startswith(f'INSERT INTO "{SuggestionSet._meta.db_table}"'):
            raise OSError("No space left on device")
        return execute(sql, *rest)

    with connection.execute_wrapper(full_disk), pytest.raises(OSError, match="No space"):
        importing.import_corpus(project, corpus("lead", "Lead sinks.", "Metal"))
    assert project.documents.count() == 3


def test_a_members_work_is_kept_unless_asked_and_then_stays_in_the_log(
    project, annotator, documents
):
    own = {"kind": "span", "id": "x", "type": "Task", "fragments": [[5, 10]]}
    annotator.edit(documents.zinc, 0, (None, own))
    zinc = corpus("zinc", "Zinc melts.")
    report = importing.import_corpus(project, zinc, member=annotator.user)
    assert report.remarks == ["zinc already has other work by annotator, which was kept."]
    assert annotator.fetch(documents.zinc)["entries"] == [own]
    importing.import_corpus(project, zinc, member=annotator.user, replace=True)
    assert [entry["type"] for entry in annotator.fetch(documents.zinc)["entries"]] == ["Material"]
    assert json.loads(Edit.objects.last().operations_json)[0]["before"] == own
    assert annotator.finish(documents.zinc, 1).status_code == 409


def test_a_tab_open_on_the_gold_cannot_finish_work_imported_since(project, reviewer, documents):
    seen = reviewer.fetch(documents.tin)["revision"]
    importing.import_corpus(project, corpus("tin", "Tin cries.", "Task"), member=reviewer.user)
    assert reviewer.finish(documents.tin, seen, replace_gold=True).status_code == 409


def test_metadata_is_added_to_and_never_changed(project, documents):
    for meta in ({"year": 1}, {"year": 2, "doi": "x"}):
        report = importing.import_corpus(
            project, Corpus([Document("tin", "Tin cries.", meta=meta)])
        )
    assert report.remarks == ["tin keeps the year that it already has."]
    assert next(gold.gold_documents(project)).meta == {"year": 1, "doi": "x"}


def imported(project, folder, lines, config=None):
    (folder / "a.txt").write_text("Cu film melts")
    (folder / "a.ann").write_text("\n".join(["T1\tMaterial 0 2\tCu", *lines]))
    if config:
        (folder / "annotation.conf").write_text("\n".join(config))
    return importing.import_corpus(project, read_corpus([folder]), gold=True, replace=True)


def test_a_later_import_adds_values_to_an_attribute_that_nobody_declared(project, tmp_path):
    imported(project, tmp_path, ["A1\tPurity T1 Low"])
    assert imported(project, tmp_path, ["A1\tPurity T1 High"]).new_types == ["Purity=High"]
    assert project.schema.attributes[0].values == ("Low", "High")


def test_what_breaks_the_schema_arrives_and_is_named_with_its_line(db, tmp_path):
    config = [
        *("[entities]", "Material", "Part", "[relations]", "In\tArg1:Part, Arg2:Material"),
        "<OVERLAP>\tArg1:Part, Arg2:Material, <OVL-TYPE>:contain",
        *("[events]", "Melt\tTheme:Material", "[attributes]", "Purity\tArg:Material, Value:Low"),
    ]
    lines = [
        "T2\tPart 0 7",
        "T3\tMelt 8 13",
        "R1\tIn Arg1:T1 Arg2:T2",
        "E1\tMelt:T3",
        "A1\tPurity T1 High",
    ]
    report = imported(project := projects.create("Films"), tmp_path, lines, config)
    assert [remark.replace(" arrives, but breaks the schema", "") for remark in report.remarks] == [
        "a.ann, line 1: T1: Material may not overlap Part in this way.",
        "a.ann, line 4: R1: In is not allowed from Material to Part.",
        "a.ann, line 5: E1: Melt needs at least 1 Theme.",
        "a.ann, line 6: A1: Purity cannot have the value “High”.",
    ]
    assert len(next(gold.gold_documents(project)).items) == 6


def test_rules_that_the_project_does_not_take_are_named(project, tmp_path):
    report = imported(project, tmp_path, [], ["[relations]", "Hyponym-of\tArg1:Task, Arg2:Process"])
    assert "other rules for Hyponym-of" in report.remarks[0]


def test_untyped_pairs_arrive_as_suggestions_beside_gold_spans(project, reviewer, tmp_path):
    xml = '<text id="a"><entity id="a.1">Cu</entity> <entity id="a.2">film</entity></text>'
    (tmp_path / "t.xml").write_text(xml)
    (tmp_path / "pairs.txt").write_text("(a.1,a.2)")
    importing.import_corpus(project, read_corpus([tmp_path]), gold=True)
    state = reviewer.fetch(project.documents.get(name="a"))
    assert [entry["kind"] for entry in state["entries"]] == ["span", "span"]
    assert state["suggestions"]["items"][-1]["type"] == "Untyped-pair"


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
