"""The CRF against a count of every tagging."""

import re
from collections import Counter
from itertools import product

import pytest
import torch

from mlcore.spans import chains


def taggings(scores):
    """Each well-formed tagging of the first type, with its probability."""
    every = ("".join(tags) for tags in product(chains.TAGS, repeat=len(scores)))
    weights = {
        tags: float(sum(row[0, chains.TAGS.index(t)] for row, t in zip(scores, tags)).exp())  # noqa: B905
        for tags in every
        if re.fullmatch("(O|S|BI*E)*", tags)
    }
    return {tags: weight / sum(weights.values()) for tags, weight in weights.items()}


def random_scores(length, last=()):
    raw = torch.randn(length, 2, 5, generator=torch.Generator().manual_seed(length)) * 2
    return chains.closed_at(raw, torch.tensor([index in last for index in range(length)]))


@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_span_probabilities_are_exact(length):
    scores, expected = random_scores(length), Counter()
    for tags, probability in taggings(scores).items():
        expected.update({match.span(): probability for match in re.finditer("S|BI*E", tags)})
    spans = chains.likely_spans(chains.marginals(scores), 0.01)
    found = {(first, stop): probability for first, stop, kind, probability in spans if kind == 0}
    assert found == pytest.approx({k: p for k, p in expected.items() if p >= 0.01}, abs=1e-5)


def test_an_unknown_tag_costs_nothing_whatever_it_is():
    scores = random_scores(4)[:, :1]
    permitted = torch.tensor(
        [[[tag in own for tag in chains.TAGS]] for own in ("B", "EI", "OSBEI", "O")]
    )
    total = sum(p for tags, p in taggings(scores).items() if re.fullmatch("B[EI].O", tags))
    assert float((-chains.loss(scores, permitted)).exp()) == pytest.approx(total, rel=1e-4)


def test_no_span_runs_from_one_block_into_the_next():
    spans = chains.likely_spans(chains.marginals(random_scores(9, last=(3,))), 1e-6)
    assert {first < 4 for first, *_ in spans} == {True, False}
    assert not any(first < 4 < stop for first, stop, *_ in spans)
