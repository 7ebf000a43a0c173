"""Span F1 as gold grows, with documents taken at random or in the order of learning."""

import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from mlcore.analysis.cache import Cache
from mlcore.annotations import spans_of
from mlcore.documents import Document
from mlcore.evaluation.scoring import score
from mlcore.formats import Corpus
from mlcore.model import load_model
from mlcore.recipes.options import Options
from mlcore.suggesting.ranking import doubts_about, learning_order
from mlcore.training.train import train

SIZES = (20, 50, 100, 150, 200)
SEEDS = 3


class Point(NamedTuple):
    """The gold so far, and the F1 that it gives."""

    documents: float
    spans: float
    f1: float


def curve(pool: Corpus, judged: Sequence[Document], by_learning: bool, cache: Cache) -> list[Point]:
    """The mean over the seeds. Both orders start from a seed's same random documents."""
    runs = [list(_points(pool, judged, by_learning, seed, cache)) for seed in range(SEEDS)]
    return [Point(*map(fmean, zip(*points, strict=True))) for points in zip(*runs, strict=True)]


def reaching(points: Sequence[Point], f1: float) -> Point | None:
    """Where the curve first reaches this F1, on a straight line between its points."""
    for low, high in pairwise([points[0], *points]):
        if high.f1 >= f1:
            share = (f1 - low.f1) / (high.f1 - low.f1) if low.f1 < f1 else 0.0
            return Point(*(a + share * (b - a) for a, b in zip(low, high, strict=True)))
    return None


def _points(
    pool: Corpus, judged: Sequence[Document], by_learning: bool, seed: int, cache: Cache
) -> Iterator[Point]:
    # Only spans are ranked by and scored, so no time goes on links or on a twin.
    types = tuple(replace(one, roles=()) for one in pool.schema.spans)
    schema = replace(pool.schema, spans=types, relations=())
    queue = random.Random(seed).sample(pool.documents, len(pool.documents))
    for size in SIZES:
        gold, rest = queue[:size], queue[size:]
        with tempfile.TemporaryDirectory() as folder:
            train(gold, schema, Path(folder), Options(twin=False, seed=seed), cache=cache)
            model = load_model(Path(folder), cache=cache)
        f1 = 100 * score(zip(judged, model.annotate(judged), strict=True), schema).spans.f1
        point = Point(size, sum(len(spans_of(one.items or ())) for one in gold), f1)
        print(f"{'learning' if by_learning else 'random'}, seed {seed}: {point}", file=sys.stderr)
        yield point
        if by_learning and size < SIZES[-1]:
            queue = gold + [rest[i] for i in learning_order(list(doubts_about(rest, model)))]
