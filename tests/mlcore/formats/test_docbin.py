import spacy
from spacy.tokens import DocBin
from spacy.training import Corpus as SpacyCorpus

from mlcore.annotations import Relation, Span
from mlcore.documents import Document
from mlcore.formats import docbin, write_corpus
from mlcore.schema import Schema, SpanType

SCHEMA = Schema(spans=(SpanType(name="M"), SpanType(name="P")))
TEXT = "𝛼  TiO2coated glass\r\nand Ni films"
ITEMS = (
    Span(id="a", type="M", fragments=((3, 7),)),
    Span(id="b", type="P", fragments=((3, 20),)),
    Span(id="c", type="M", fragments=((3, 7), (28, 33))),
    Relation(id="r", type="In", source="a", target="b"),
    Relation(id="s", type="In", source="a", target="c"),
)


def test_spacy_reads_back_the_text_entities_nested_spans_and_relations(tmp_path):
    documents = [Document("a", TEXT, ITEMS), Document("b", TEXT, ITEMS[:1], frozenset())]
    report = write_corpus([*documents, Document("c", "Cu")], SCHEMA, tmp_path / "a.spacy", "spacy")
    whole, partial, blank = (
        DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.blank("en").vocab)
    )
    assert (whole.text, whole.user_data["name"]) == (TEXT, "a")
    assert [(span.text, span.label_) for span in whole.ents] == [("TiO2coated glass", "P")]
    assert [span.text for span in whole.spans["sc"]] == ["TiO2", "TiO2coated glass"]
    assert [dict(r) for r in whole.user_data["relations"]] == [
        {"type": "In", "source": 0, "target": 1}
    ]
    assert [doc[-1].ent_iob_ for doc in (whole, partial, blank)] == ["O", "", ""]
    assert report.losses.counts == {"discontinuous spans": 1, "relations": 1}


def test_a_large_corpus_becomes_a_folder_that_spacy_trains_from(tmp_path, monkeypatch):
    monkeypatch.setattr(docbin, "SHARD_CHARACTERS", 2 * len(TEXT))
    documents = [Document(str(n), TEXT, ITEMS[:1]) for n in range(3)]
    write_corpus({"train": documents, "dev": documents[:1]}, SCHEMA, tmp_path / "out", "spacy")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["dev.spacy", "train"]
    examples = SpacyCorpus(tmp_path / "out/train")(spacy.blank("en"))
    assert [example.reference.ents[0].text for example in examples] == ["TiO2"] * 3
