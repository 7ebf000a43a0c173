"""Trains each preset as the product does, and scores it on the shared tasks."""

import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.corpus import corpus_at, task7_test, task7_training
from benchmarks.models import metrics
from mlcore.analysis.cache import Cache
from mlcore.documents import Document
from mlcore.evaluation.scoring import score
from mlcore.formats import Corpus
from mlcore.model import Given, Model, load_model
from mlcore.recipes.options import Options
from mlcore.schema import Schema
from mlcore.training.train import train

Figures = dict[str, float]

# Paper, best published, and the targets for quick and thorough.
ROWS: dict[str, tuple[float | None, ...]] = {
    "ScienceIE spans": (34, 46.0, 44, 48),
    "ScienceIE spans from 25 paragraphs": (None, None, 34, None),
    "ScienceIE end to end": (33, None, 41, 46),
    "ScienceIE relations, given the spans": (None, 69, 60, 70),
    "Task 7, 1.1": (64.9, 81.7, 80, 83),
    "Task 7, 1.2": (79.1, 90.4, 88, 91),
    "Task 7, 2, extraction": (24.0, 50.0, 47, 52),
    "Task 7, 2, classification": (20.9, 49.3, 44, 50),
    "Wet-lab dev spans": (None, None, 78, 80),
    "Wet-lab dev links, given the spans": (None, None, 85, 87),
}
_SEEDS = {"quick": 3}
_FEW_PARAGRAPHS, _SAMPLES = 25, 5


@dataclass(frozen=True, slots=True)
class _Run:
    preset: str
    seed: int
    cache: Cache

    def train(self, gold: Sequence[Document], schema: Schema) -> tuple[Model, float]:
        """The model, and the seconds that training took."""
        with tempfile.TemporaryDirectory() as folder:
            start, options = time.perf_counter(), Options(preset=self.preset, seed=self.seed)
            train(gold, schema, Path(folder), options, cache=self.cache)
            seconds = time.perf_counter() - start
            return load_model(Path(folder), cache=self.cache), seconds


def measure(preset: str, corpus: str, cache: Cache) -> Figures:
    """The mean of each figure over the preset's seeds, or over the samples."""
    if corpus == "few" and preset == "thorough":
        return {}
    values = defaultdict(list)
    for seed in range(_SAMPLES if corpus == "few" else _SEEDS.get(preset, 1)):
        for name, value in CORPORA[corpus](_Run(preset, seed, cache)):
            print(f"{preset}, seed {seed}: {name} {value:.1f}", file=sys.stderr)
            values[name].append(value)
    return {name: round(fmean(own), 1) for name, own in values.items()}


def _predicted(model: Model, corpus: Corpus, given: Given | None = None) -> metrics.Pairs:
    return list(zip(corpus.documents, model.annotate(corpus.documents, given=given), strict=True))


def _scienceie(run: _Run) -> Iterator[tuple[str, float]]:
    gold, test = corpus_at("scienceie/train", "scienceie/dev"), corpus_at("scienceie/test")
    model, seconds = run.train(gold.documents, gold.schema)
    whole, linked = _predicted(model, test), _predicted(model, test, "spans")
    scores = metrics.scienceie(whole, gold.schema)
    yield "ScienceIE spans", 100 * scores.spans.f1
    yield "ScienceIE end to end", 100 * scores.overall.f1
    relations = metrics.scienceie(linked, gold.schema).relations
    yield "ScienceIE relations, given the spans", 100 * relations.f1
    yield "ScienceIE calibration error, spans", metrics.calibration_error(whole, gold.schema, False)
    yield "ScienceIE training, s", seconds


def _few_paragraphs(run: _Run) -> Iterator[tuple[str, float]]:
    gold, test = corpus_at("scienceie/train"), corpus_at("scienceie/test")
    sample = random.Random(run.seed).sample(gold.documents, _FEW_PARAGRAPHS)
    model, seconds = run.train(sample, gold.schema)
    scores = metrics.scienceie(_predicted(model, test), gold.schema)
    yield "ScienceIE spans from 25 paragraphs", 100 * scores.spans.f1
    yield "25 paragraphs training, s", seconds


def _task7(run: _Run) -> Iterator[tuple[str, float]]:
    gold = task7_training()
    model, seconds = run.train(gold.documents, gold.schema)
    for name in ("1.1", "1.2"):
        named = _predicted(model, task7_test(name), "pairs")
        yield f"Task 7, {name}", metrics.task7_classification(named, gold.schema)
    found = _predicted(model, task7_test("2"), "spans")
    yield "Task 7, 2, extraction", metrics.task7_extraction(found, gold.schema)
    yield "Task 7, 2, classification", metrics.task7_classification(found, gold.schema)
    yield "Task 7 calibration error, links", metrics.calibration_error(found, gold.schema, True)
    yield "Task 7 training, s", seconds


def _wet_lab(run: _Run) -> Iterator[tuple[str, float]]:
    gold, dev = corpus_at("wet-lab/train"), corpus_at("wet-lab/dev")
    model, seconds = run.train(gold.documents, gold.schema)
    whole, linked = _predicted(model, dev), _predicted(model, dev, "spans")
    yield "Wet-lab dev spans", 100 * score(whole, gold.schema).spans.f1
    yield "Wet-lab dev links, given the spans", 100 * score(linked, gold.schema).relations.f1
    for name, links in (("spans", False), ("links", True)):
        error = metrics.calibration_error(whole, gold.schema, links)
        yield f"Wet-lab calibration error, {name}", error
    yield "Wet-lab training, s", seconds


CORPORA: dict[str, Callable[[_Run], Iterator[tuple[str, float]]]] = {
    "scienceie": _scienceie,
    "few": _few_paragraphs,
    "task7": _task7,
    "wet-lab": _wet_lab,
}
