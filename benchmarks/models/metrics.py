"""The shared tasks' own scores, as percentages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, harmonic_mean

from mlcore.annotations import Equivalence, Item, Relation
from mlcore.diff import diff
from mlcore.documents import Document
from mlcore.evaluation.scoring import Counts, Scores, score
from mlcore.schema import Schema

Pairs = Sequence[tuple[Document, Sequence[Item]]]


def scienceie(pairs: Pairs, schema: Schema) -> Scores:
    """The official script reads only the first two members of an equivalence set."""
    official = (
        (replace(gold, items=_sets_as_pairs(gold.items or ())), _sets_as_pairs(predicted))
        for gold, predicted in pairs
    )
    return score(official, schema)


def task7_classification(pairs: Pairs, schema: Schema) -> float:
    """The harmonic mean of macro precision and macro recall, which is not the mean of F1s."""
    found = score(pairs, schema).relation_types
    types = [found.get(relation.name, Counts()) for relation in schema.relations]
    precision, recall = fmean(one.precision for one in types), fmean(one.recall for one in types)
    return 100 * harmonic_mean([precision, recall])


def task7_extraction(pairs: Pairs, schema: Schema) -> float:
    """A pair needs its direction but not its type. A symmetric one counts as forward."""
    total = Counts()
    for gold, predicted in pairs:
        for comparison in diff(gold.text, gold.items or (), predicted, schema):
            if comparison.is_link:
                left, right = (
                    {value.direction or "forward" for value in side}
                    for side in (comparison.left, comparison.right)
                )
                total += Counts(len(left & right), len(right - left), len(left - right))
    return 100 * total.f1


def calibration_error(pairs: Pairs, schema: Schema, links: bool) -> float:
    """The mean gap between confidence and precision, over fifths of the suggestions."""
    cases = sorted(
        (mark.confidence or 0.0, value in comparison.left)
        for gold, predicted in pairs
        for comparison in diff(gold.text, gold.items or (), predicted, schema)
        if comparison.is_link == links
        for value, mark in comparison.right.items()
    )
    fifths = (cases[len(cases) * n // 5 : len(cases) * (n + 1) // 5] for n in range(5))
    gaps = (abs(sum(confidence - right for confidence, right in fifth)) for fifth in fifths)
    return 100 * sum(gaps) / max(len(cases), 1)


def _sets_as_pairs(items: Iterable[Item]) -> tuple[Item, ...]:
    return tuple(
        Relation(id=item.id, type=item.type, source=item.members[0], target=item.members[1])
        if isinstance(item, Equivalence)
        else item
        for item in items
    )
