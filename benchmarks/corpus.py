"""The public corpora, and the ScienceIE documents that every product gets."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import msgspec

from mlcore.annotations import Equivalence, Item, Relation, Span, with_ids
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import Corpus, read_corpus

_TASK_7 = "semeval2018-task7"


def corpus_at(*names: str) -> Corpus:
    corpora = os.environ.get("GLOSSATOR_CORPORA")
    for name in names:
        if not corpora or not Path(corpora, name).exists():
            raise UserError(f"Set GLOSSATOR_CORPORA to the folder that holds {name}.")
    return read_corpus([Path(corpora or "", name) for name in names])


def task7_training() -> Corpus:
    """Both training sets. The second has noisy entities, and marks only some of its relations."""
    clean, noisy = (
        corpus_at(f"{_TASK_7}/train/{name}.text.xml", f"{_TASK_7}/train/{name}.relations.txt")
        for name in ("1.1", "1.2")
    )
    clean.documents += [replace(one, complete_for=frozenset()) for one in noisy.documents]
    return clean


def task7_test(name: str) -> Corpus:
    return corpus_at(f"{_TASK_7}/test/{name}.test.text.xml", f"{_TASK_7}/test/keys.test.{name}.txt")


def read_paragraphs() -> Corpus:
    """The training paragraphs, with nothing but spans and relations, which all products hold."""
    corpus = corpus_at("scienceie/train")
    corpus.documents = [
        replace(document, items=tuple(with_sets_as_chains(document.items or ())))
        for document in corpus.documents
    ]
    return corpus


def with_sets_as_chains(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        if isinstance(item, Equivalence):
            for number, (source, target) in enumerate(pairwise(item.members)):
                name = f"{item.id}.{number}"
                yield Relation(id=name, type=item.type, source=source, target=target)
        else:
            yield item


def joined(name: str, documents: Sequence[Document]) -> Document:
    items: list[Item] = []
    offset = 0
    for number, document in enumerate(documents):
        items += (_moved(item, offset, f"{number}-") for item in document.items or ())
        offset += len(document.text)
    return Document(name, "".join(document.text for document in documents), tuple(items))


def relations_of(document: Document) -> list[Relation]:
    return [item for item in document.items or () if isinstance(item, Relation)]


def _moved(item: Item, offset: int, prefix: str) -> Item:
    item = with_ids(item, lambda old: prefix + old)
    if not isinstance(item, Span):
        return item
    fragments = tuple((start + offset, end + offset) for start, end in item.fragments)
    return msgspec.structs.replace(item, fragments=fragments)
