"""The documents of the benchmark, made from the abstracts of SemEval-2018 Task 7."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

from benchmarks.corpus import joined, task7_training
from mlcore.annotations import Item, Span, spans_of
from mlcore.documents import Document
from mlcore.formats import Corpus
from mlcore.relabelling import without
from mlcore.schema import Schema, SpanType
from mlcore.schema_growth import merge_schemas

LONG_CHARACTERS = 1_000_000


def abstracts(count: int) -> Corpus:
    """Each ends in a word of its own, so no cache spares any work and the vocabulary grows."""
    source, documents = task7_training(), []
    for number, one in enumerate(islice(cycle(source.documents), count)):
        text, word = f"{one.text} We call it ", f"Number{number}"
        place = len(text), len(text) + len(word)
        name = Span(id="name", type="Name", fragments=(place,), origin="imported")
        items = (*(one.items or ()), name)
        documents.append(Document(f"{one.name}-{number}", f"{text}{word}.\n", items))
    return Corpus(documents, merge_schemas(source.schema, Schema(spans=(SpanType(name="Name"),))))


def long_document() -> Document:
    chosen, size = [], 0
    for one in abstracts(LONG_CHARACTERS // 200).documents:
        if size < LONG_CHARACTERS:
            chosen.append(one)
            size += len(one.text)
    return joined("long", chosen)


def with_slips(document: Document, first: int = 0) -> Document:
    """As someone else might mark it: every fifth span is missed, with its links."""
    items: Sequence[Item] = document.items or ()
    missed = {span.id for span in spans_of(items)[first::5]}
    return replace(document, items=tuple(without(items, missed)))


def unmarked(documents: Sequence[Document]) -> list[Document]:
    return [replace(one, items=None) for one in documents]
