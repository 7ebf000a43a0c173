"""The classes that a relation model chooses among, and what the gold says of each pair."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import torch
from torch import Tensor

from mlcore.annotations import Span
from mlcore.documents import Document
from mlcore.links import Link, LinkType, is_allowed, links_of
from mlcore.relations.network import UNLINKED
from mlcore.relations.pairs import Pairs
from mlcore.schema import Schema


class Label(msgspec.Struct, frozen=True):
    """A type of link, and the (source, target) span types that the gold joins with it.

    Label n is class n + 1.
    A label is `partial` if no gold is complete for it. Nothing then shows where it is absent, so
    it can name a pair that is given, but cannot find one.
    """

    type: LinkType
    ends: tuple[tuple[str, str], ...]
    partial: bool


@dataclass(frozen=True, slots=True)
class Example:
    """A directed pair, the classes that it could have, and those that the gold permits."""

    source: Span
    target: Span
    possible: tuple[int, ...]
    permitted: tuple[int, ...]


Examples = Iterable[tuple[int, Pairs, Sequence[Example]]]
"""Each document's first row on its shelf, its pairs, and those of them to learn from."""


@dataclass(frozen=True, slots=True)
class Question:
    """A directed pair, and the classes that it could have."""

    source: Span
    target: Span
    classes: Sequence[int]


def labels_in(
    documents: Sequence[Document], schema: Schema, same_type: bool = False
) -> list[Label]:
    """With `same_type`, only links between spans of one type count."""
    ends: dict[LinkType, set[tuple[str, str]]] = defaultdict(set)
    for document in documents:
        for kind, source, target in _directed(links_of(document.items or (), schema)):
            wanted = not same_type or source.type == target.type
            if wanted and is_allowed(kind, source.type, target.type, schema):
                ends[kind].add((source.type, target.type))
    return [
        Label(
            kind,
            tuple(sorted(ends[kind])),
            partial=not any(document.is_complete_for(kind.name) for document in documents),
        )
        for kind in sorted(ends)
    ]


def classes_by_ends(labels: Sequence[Label], schema: Schema) -> dict[tuple[str, str], list[int]]:
    """For each two span types, the classes that the gold has shown and the schema allows."""
    classes = defaultdict(list)
    for number, label in enumerate(labels, start=1):
        for ends in label.ends:
            if is_allowed(label.type, *ends, schema):
                classes[ends].append(number)
    return dict(classes)


def examples_of(pairs: Pairs, labels: Sequence[Label], schema: Schema) -> Iterator[Example]:
    """The document's links, and each other nearby pair of which the gold rules something out."""
    document = pairs.analysis.document
    classes = classes_by_ends(labels, schema)
    marked: dict[tuple[Span, Span], set[LinkType]] = defaultdict(set)
    for kind, source, target in _directed(links_of(document.items or (), schema)):
        marked[source, target].add(kind)
    unknown = {label.type for label in labels if not document.is_complete_for(label.type.name)}

    nearby = (pair for one, other in pairs.nearby() for pair in ((one, other), (other, one)))
    for source, target in dict.fromkeys((*marked, *nearby)):
        if linkable := classes.get((source.type, target.type)):
            kinds = marked.get((source, target), set())
            possible = (UNLINKED, *linkable)
            permitted = [number for number in linkable if labels[number - 1].type in kinds]
            if not permitted:
                open_classes = (number for number in linkable if labels[number - 1].type in unknown)
                permitted = [UNLINKED, *open_classes]
            elif kinds <= unknown:
                # With no negatives beside it, it would teach that pairs in such texts are linked.
                possible = tuple(linkable)
            if len(permitted) < len(possible):
                yield Example(source, target, possible, tuple(permitted))


def texterra_examples(
    pairs: Pairs, labels: Sequence[Label], schema: Schema, share: float, chance: random.Random
) -> Iterator[Example]:
    """The links and, as negative examples, each of them reversed and a share of the other pairs."""
    document = pairs.analysis.document
    marked = {(one, other) for _, one, other in _directed(links_of(document.items or (), schema))}
    finds = not all(label.partial for label in labels)
    classes = classes_by_ends(labels, schema)
    for example in examples_of(pairs, labels, schema):
        source, target = example.source, example.target
        if (source, target) not in marked:
            if (target, source) not in marked and chance.random() < share:
                yield example
            continue
        yield (
            replace(example, possible=(UNLINKED, *classes[source.type, target.type]))
            if finds
            else example
        )
        if finds and (target, source) not in marked and (target.type, source.type) in classes:
            yield Example(
                target, source, (UNLINKED, *classes[target.type, source.type]), (UNLINKED,)
            )


def class_mask(rows: Sequence[Sequence[int]], classes: int) -> Tensor:
    mask = torch.zeros(len(rows), classes, dtype=torch.bool)
    places = [index for index, row in enumerate(rows) for _ in row]
    mask[places, [number for row in rows for number in row]] = True
    return mask


def _directed(links: Iterable[Link]) -> Iterator[tuple[LinkType, Span, Span]]:
    for link in links:
        yield link.type, link.source, link.target
        if link.symmetric:
            yield link.type, link.target, link.source
