import json

import pytest

from mlcore.formats import BadFilesError, read_corpus
from tests.site import ROOT

EXPORTS = ROOT / "tests/fixtures/exports"
AFTER_EMOJI = [("Process_step", "Sputtering"), ("Material", "graphene"), ("Material", "copper")]
AFTER_CRLF = [("Material", "Zinc"), ("Process_step", "etched"), ("Material", "iron")]


def test_doccano_offsets_are_utf16_and_its_relations_arrive(said):
    corpus = read_corpus([EXPORTS / "doccano-relations.jsonl"])
    alpha, zinc, blank = corpus.documents
    assert said(alpha) == [*AFTER_EMOJI, ("used_in", "copper", "Sputtering")]
    assert said(zinc) == [*AFTER_CRLF, ("used_in", "Zinc", "etched")]
    assert (zinc.name, zinc.meta) == (
        "zinc",
        {"Comments": [{"id": 1, "comment": "Check the bath."}]},
    )
    assert (blank.items, alpha.spans_only) == (None, False)
    assert corpus.schema.span_type("Process_step").label == "Process step"
    assert corpus.formats == {"doccano JSONL": 3}


def test_a_doccano_project_without_relations_is_silent_on_them(said):
    alpha, zinc, _ = read_corpus([EXPORTS / "doccano-spans.jsonl"]).documents
    assert (said(alpha), said(zinc), alpha.spans_only) == (AFTER_EMOJI, AFTER_CRLF, True)


def test_the_file_of_a_member_who_marked_nothing_adds_no_document(read, said):
    line = '{"id": 4, "text": "Cu", "label": [%s], "Comments": []}'
    (document,) = read({"a.jsonl": line % "", "b.jsonl": line % '[0, 2, "M"]'}).documents
    assert (document.name, said(document)) == ("doccano-00004", [("M", "Cu")])


@pytest.mark.parametrize(
    ("span", "quote", "remarked"),
    [([3, 7], "TiO2", False), ([3, 13], "TiO2coated", False), ([2, 12], "TiO2coated", True)],
)
def test_code_points_from_a_script_are_told_from_utf16(read, said, span, quote, remarked):
    corpus = read({"a.jsonl": json.dumps({"text": "𝛼 TiO2coated glass", "label": [[*span, "M"]]})})
    assert said(corpus.documents[0]) == [("M", quote)]
    assert any("code points" in remark for remark in corpus.remarks()) == remarked


def test_label_studio_brings_relations_answers_and_every_annotation(said):
    corpus = read_corpus([EXPORTS / "label-studio.json"])
    alpha, zinc, blank, tin, again, nickel = corpus.documents
    assert (said(alpha), said(zinc)) == (AFTER_EMOJI, [*AFTER_CRLF, ("used_in", "Zinc", "etched")])
    assert said(tin)[3:] == [
        ("AnnotatorNotes", "lead"),
        ("sure", "Tin"),
        ("used_in", "Tin", "melted"),
        ("Like", "Tin", "lead"),
        ("Related", "lead", "melted"),
    ]
    assert (tin.items[3].text, tin.items[4].value) == ("Or the verb?", "Yes")
    assert corpus.schema.relation_type("Like").symmetric
    assert (tin.name, tin.meta) == ("task-00004", {"year": 2022, "topic": ["Metals"]})
    assert (again.name, said(again)) == ("task-00004~2", [("Material", "Tin")])
    assert blank.items is nickel.items is None
    assert "label-studio.json: Not read: predictions: 1." in corpus.remarks()


def test_label_studios_other_exports_give_their_spans(said):
    alpha, zinc, blank, *_ = read_corpus([EXPORTS / "label-studio-min.json"]).documents
    assert (said(alpha), said(zinc), blank.items) == (AFTER_EMOJI, AFTER_CRLF, None)
    assert zinc.spans_only
    (conll,) = read_corpus([EXPORTS / "label-studio.conll"]).documents
    assert said(conll)[:6] == AFTER_EMOJI + AFTER_CRLF


def task(*results, text="𝛼 thin\nfilm"):
    return json.dumps([{"data": {"body": text}, "annotations": [{"result": results}]}], indent=1)


def region(start, end, quote, key="a"):
    value = {"start": start, "end": end, "text": quote, "labels": ["M"]}
    return {"id": key, "type": "labels", "value": value}


@pytest.mark.parametrize("start", [2, 3])
def test_the_quote_decides_label_studios_offsets(read, said, start):
    (document,) = read({"a.json": task(region(start, start + 9, "thin\\nfilm"))}).documents
    assert said(document) == [("M", "thin\nfilm")]


def test_regions_that_are_not_on_text_are_counted(read):
    box = {"id": "b", "type": "rectanglelabels", "value": {"x": 1, "rectanglelabels": ["M"]}}
    link = {"type": "relation", "from_id": "a", "to_id": "b"}
    (remark,) = read({"a.json": task(region(2, 6, "thin"), box, link)}).remarks()
    assert "results of type rectanglelabels: 1; relations of those: 1" in remark


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (task(region(2, 6, "thick")), "line 2: T1 quotes “thick”"),
        (task(region(2, 6, None), text="/data/upload/1/a.txt"), "only the address of its text"),
        (task({"type": "relation", "from_id": "a", "to_id": "b"}), "line 2: .* no region"),
        ('\n{"text": "Cu", "label": [[0, 9, "M"]]}', "line 2: A span is"),
        ('{"text": "Cu Ni", "label": [[0, 2, "a b"], [3, 5, "a_b"]]}', "would both be a_b"),
        ('[{"text": "Cu"}, {"text": "Ni", "label": [[1, 0, "M"]]}]', "line 1: In record 2: A span"),
        ('[\n{"text": "Cu"},\n{"text": "Ni",}]', "line 3: JSON is malformed"),
    ],
)
def test_a_faulty_export_is_refused_with_its_line(read, content, cause):
    with pytest.raises(BadFilesError, match=cause):
        read({"a.json": content})
