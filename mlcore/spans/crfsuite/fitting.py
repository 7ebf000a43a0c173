"""Trains CRFsuite models, each in a process of its own, since CRFsuite holds Python's lock.

Those processes import only this module, so it stays light.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import joblib
import pycrfsuite

# Bytes, because CRFsuite would otherwise encode every attribute again for every type.
Features = list[bytes]

_SPAN = re.compile("S|B[IE]*|[IE]+")
_PENALTIES = ((0.0, 0.1), (0.0, 1.0), (0.05, 2.0), (0.2, 0.2), (1.0, 0.01))
_FOLDS = 3
# Under this many tokens in all, starting processes takes longer than the work.
_WORTH_PROCESSES = 20_000


class Tagged(NamedTuple):
    """A sentence, or the part of one that has tags. One that is not `taught` only scores."""

    rows: list[Features]
    tags: str
    document: int
    taught: bool = True


@dataclass(frozen=True, slots=True)
class Job:
    sequences: Sequence[Tagged]
    l1: float
    l2: float
    iterations: int
    tune: bool = False


def fit_all(jobs: Sequence[Job], advance: Callable[[float], None]) -> list[bytes]:
    tokens = sum(len(one.tags) for job in jobs for one in job.sequences)
    run = joblib.Parallel(-1 if tokens > _WORTH_PROCESSES else 1, return_as="generator")
    weights = []
    for one in run(joblib.delayed(_fit)(job) for job in jobs):
        weights.append(one)
        advance(len(weights) / len(jobs))
    return weights


class Tagger(pycrfsuite.Tagger):  # type: ignore[misc]
    def __init__(self, weights: bytes) -> None:
        super().__init__()
        # CRFsuite reads from these bytes without copying them.
        self.weights = weights
        self.open_inmemory(weights)


def spans_in(tags: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The first token and the stop of each span, in IOB or BIOES."""
    return (match.span() for match in _SPAN.finditer("".join(tags)))


def best_penalties(job: Job) -> tuple[float, float]:
    """By F1 on whole spans. F1 on tags favours models that get a part of each span right."""
    return max(_PENALTIES, key=lambda pair: _span_f1(replace(job, l1=pair[0], l2=pair[1])))


def _fit(job: Job) -> bytes:
    l1, l2 = best_penalties(job) if job.tune else (job.l1, job.l2)
    settings = {"c1": l1, "c2": l2, "max_iterations": job.iterations}
    trainer = pycrfsuite.Trainer(params=settings, verbose=False)
    trainer.set("feature.possible_transitions", True)
    # CRFsuite crashes on a model that has no tags at all.
    for one in [one for one in job.sequences if one.taught] or [Tagged([[b"none"]], "O", 0)]:
        trainer.append(one.rows, list(one.tags))
    with TemporaryDirectory() as folder:
        trainer.train(str(path := Path(folder, "weights")))
        return path.read_bytes()


def _span_f1(job: Job) -> float:
    right = total = 0
    for fold in range(_FOLDS):
        others = [one for one in job.sequences if one.document % _FOLDS != fold]
        tagger = Tagger(_fit(replace(job, sequences=others, tune=False)))
        for one in job.sequences:
            if one.document % _FOLDS == fold:
                gold, found = set(spans_in(one.tags)), set(spans_in(tagger.tag(one.rows)))
                right, total = right + len(gold & found), total + len(gold) + len(found)
    return 2 * right / max(total, 1)
