"""The peak memory of `quick` on many distinct documents, each job in a process of its own."""

import multiprocessing
import resource
import sys
from collections import deque
from dataclasses import replace
from pathlib import Path

from benchmarks.corpus import corpus_at
from mlcore.analysis.cache import Cache
from mlcore.model import load_model
from mlcore.recipes.options import Options
from mlcore.training.train import train

_COPIES = 10


def measure(scratch: Path) -> dict[str, dict[str, float]]:
    figures = {}
    for job in ("training", "predicting"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            figures[f"{job}_peak_mb"] = pool.apply(_peak_megabytes, (job, scratch))
    return {"glossator": figures}


def _peak_megabytes(job: str, scratch: Path) -> float:
    gold = corpus_at("scienceie/train")
    # A different last sentence makes each copy a text that no cache has seen.
    documents = [
        replace(document, text=f"{document.text.rstrip()} This is copy {number}.")
        for number in range(_COPIES)
        for document in gold.documents
    ]
    cache = Cache(scratch / job)
    if job == "training":
        train(documents, gold.schema, scratch / "large", Options(), cache=cache)
    else:
        deque(load_model(scratch / "large", cache=cache).annotate(documents), maxlen=0)
    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
