"""Times `quick` beside spaCy's NER and a bare encoder, on ScienceIE."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import torch
from msgspec.structs import replace
from transformers import AutoModel, AutoTokenizer

from benchmarks.corpus import corpus_at
from benchmarks.models import spacy_ner
from mlcore.analysis.cache import Cache
from mlcore.documents import Document
from mlcore.formats import Corpus
from mlcore.model import Model, load_model
from mlcore.recipes.options import Options
from mlcore.training.fitting import LEARNING_SPANS
from mlcore.training.train import train

# The peer's time over Glossator's.
TARGETS = {"span_fit_s": 2, "first_pass_ms": 0.5, "later_pass_ms": 2, "paragraph_ms": 0.333}
_PASSES = 3


def measure(scratch: Path) -> dict[str, dict[str, float]]:
    gold, dev = corpus_at("scienceie/train"), corpus_at("scienceie/dev")
    unseen = [
        Document(d.name, d.text) for d in dev.documents + corpus_at("scienceie/test").documents
    ]
    texts = [document.text for document in unseen]
    nlp, spacy_seconds = spacy_ner.trained(gold.documents, dev.documents)

    cache = Cache(scratch / "cache")
    cold = _timed_training(gold, scratch / "first", cache, seed=0)
    warm = _timed_training(gold, scratch / "second", cache, seed=1)
    spans_only = replace(gold.schema, relations=())
    passes = []
    for number in range(_PASSES):
        empty = Cache(scratch / f"pass-{number}")
        first, second = (load_model(scratch / name, cache=empty) for name in ("first", "second"))
        work: list[Callable[[], object]] = [
            partial(list, nlp.pipe(texts)),
            *(partial(list, model.annotate(unseen, spans_only)) for model in (first, second)),
        ]
        passes.append([_milliseconds(one) / len(texts) for one in work])
    spacy_pass, first_pass, later_pass = map(median, zip(*passes, strict=True))

    model = load_model(scratch / "second", cache=Cache(scratch / "paragraphs"))
    ours, bare = _single_paragraphs(model, unseen[:50])
    figures = {
        "glossator": {
            "span_fit_s": warm[LEARNING_SPANS],
            "first_pass_ms": first_pass,
            "later_pass_ms": later_pass,
            "paragraph_ms": ours,
            "first_training_s": sum(cold.values()),
            "retraining_s": sum(warm.values()),
        },
        "spacy": {
            "span_fit_s": spacy_seconds,
            "first_pass_ms": spacy_pass,
            "later_pass_ms": spacy_pass,
        },
        "bare encoder": {"paragraph_ms": bare},
    }
    return {who: {name: round(x, 2) for name, x in own.items()} for who, own in figures.items()}


def _timed_training(gold: Corpus, folder: Path, cache: Cache, seed: int) -> dict[str, float]:
    """The seconds of each stage."""
    starts: dict[str, float] = {}

    def note(fraction: float, stage: str) -> None:
        starts.setdefault(stage, time.perf_counter())

    train(gold.documents, gold.schema, folder, Options(seed=seed), cache=cache, progress=note)
    ends = list(starts.values())[1:]
    return {stage: end - start for (stage, start), end in zip(starts.items(), ends, strict=False)}


def _single_paragraphs(model: Model, documents: Sequence[Document]) -> tuple[float, float]:
    """The median time for all suggestions, and for the whole encoder as transformers runs it."""
    assert model.manifest.recipe.encoder
    name = model.manifest.recipe.encoder.name
    tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    inputs = [tokenizer(one.text, truncation=True, return_tensors="pt") for one in documents]
    with torch.inference_mode():
        bare = [_milliseconds(partial(encoder, **one)) for one in inputs]
    ours = [_milliseconds(partial(list, model.annotate([one]))) for one in documents]
    return median(ours), median(bare)


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)
