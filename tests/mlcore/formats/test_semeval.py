from collections import Counter

import pytest

from mlcore.annotations import Relation, spans_of
from mlcore.documents import UNTYPED
from mlcore.formats import BadFilesError, read_corpus, write_corpus

XML = """<?xml version="1.0" encoding="UTF-8"?>
<doc><abstract/>
<text id="A1"> <title> On <entity id="A1.1">tagging</entity></title>
<abstract> <SectionTitle/> A <entity id="A1.2">fast <entity id="A1.3">CRF </entity></entity>for
R&amp;D <entity id="A1.4">texts</entity>. </abstract></text>
<text id="A2"><title>Only <entity id="A2.1">titles</entity></title></text>
</doc>"""


def links(document):
    quotes = {span.id: span.quote(document.text) for span in spans_of(document.items)}
    relations = (item for item in document.items if isinstance(item, Relation))
    return [(r.type, quotes[r.source], quotes[r.target]) for r in relations]


def test_texts_entities_and_directed_relations_are_read(read):
    corpus = read({"t.xml": XML, "r.txt": "USAGE(A1.1,A1.2,REVERSE)\r\n\r\nTOPIC( A1.3, A1.4 )"})
    first, second = corpus.documents
    assert (first.name, first.text) == ("A1", "On tagging\nA fast CRF for\nR&D texts.")
    assert links(first) == [("USAGE", "fast CRF", "tagging"), ("TOPIC", "CRF", "texts")]
    assert (second.text, second.spans_only) == ("Only titles", False)
    assert corpus.schema.relation_type("COMPARE").symmetric


def test_texts_alone_are_silent_on_relations(read):
    assert all(document.spans_only for document in read({"t.xml": XML}).documents)


def test_a_key_replaces_its_pair_and_other_pairs_stay_out_of_gold(read):
    pairs = "(A1.1,A1.2)\n(A1.3,A1.4,REVERSE)\n"
    corpus = read({"t.xml": XML, "pairs.txt": pairs, "keys.txt": "USAGE(A1.1,A1.2,REVERSE)"})
    document = corpus.documents[0]
    assert links(document) == [("USAGE", "fast CRF", "tagging"), (UNTYPED, "texts", "CRF")]
    gold = document.as_gold_for(corpus.schema)
    assert (links(gold), gold.complete_for) == (links(document)[:1], {"Entity"})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"r.txt": "USAGE(A1.1,A1.2)\nUSAGE(A1.1,A9.2)"}, "r.txt, line 2: No text has both"),
        ({"r.txt": "USAGE(A1.1,A1.2)\nUSAGE(A1.1"}, "r.txt, line 2: Expected TYPE"),
        ({"r.txt": "USAGE(A1.1,A1.2)", "u.xml": XML.replace("On", "Of")}, "fits a text in both"),
        ({"t.xml": XML.replace("&amp;", "&")}, "t.xml, line 5: It is not well-formed"),
        ({"t.xml": XML.replace("A1.4", "A1.3")}, "line 5: The entity id A1.3 is used twice"),
        ({"t.xml": '<text id="a">' + "<b>" * 500}, "nested over 100 deep"),
        ({"t.xml": '<!DOCTYPE d [<!ENTITY e "x">]><text id="a">&e;</text>'}, "never read"),
        ({"t.xml": '<!DOCTYPE d SYSTEM "own.dtd"><text id="a">&e;</text>'}, "never read"),
    ],
)
def test_faults_are_named(read, files, message):
    with pytest.raises(BadFilesError, match=message):
        read({"t.xml": XML} | files)


def counts(documents):
    found = [link for document in documents for link in links(document)]
    return len(documents), sum(len(spans_of(d.items)) for d in documents), len(found)


def test_the_tasks_files_give_the_same_apart_together_and_through_brat(corpora, tmp_path):
    root = corpora / "semeval2018-task7"
    expected = {
        ("train/1.1.text.xml", "train/1.1.relations.txt"): (350, 5259, 1228),
        ("train/1.2.text.xml", "train/1.2.relations.txt"): (350, 12125, 1248),
        ("test/1.1.test.text.xml", "test/keys.test.1.1.txt"): (150, 2246, 355),
        ("test/1.2.test.text.xml", "test/keys.test.1.2.txt"): (150, 4705, 355),
        ("test/2.test.text.xml", "test/keys.test.2.txt"): (152, 2699, 367),
    }
    apart = {names: read_corpus([root / name for name in names]).documents for names in expected}
    assert {names: counts(documents) for names, documents in apart.items()} == expected

    def content(documents):
        return Counter((d.text, *sorted(links(d))) for d in documents).keys()

    together = read_corpus([root])
    assert content(together.documents) == content(d for part in apart.values() for d in part)
    write_corpus(together.documents, together.schema, tmp_path / "out.zip", "brat")
    assert counts(read_corpus([tmp_path / "out.zip"]).documents) == counts(together.documents)
