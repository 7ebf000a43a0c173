"""`python -m benchmarks models`."""

import json
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.table import Results, markdown, table
from mlcore.analysis.cache import Cache
from mlcore.recipes.presets import PRESETS

_PARTS = (*PRESETS, "speed", "memory")
_CORPORA = ("scienceie", "few", "task7", "wet-lab")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=_PARTS, help="may be repeated")
    parser.add_argument("--corpus", action="append", choices=_CORPORA, help="may be repeated")


def run(options: Namespace) -> str:
    from benchmarks.models import accuracy, memory, speed  # These import torch.

    parts = options.only or _PARTS
    scores: dict[str, dict[str, float]] = {name: {} for name in PRESETS if name in parts}
    costs: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, measure in (("speed", speed.measure), ("memory", memory.measure)):
            for who, figures in measure(Path(folder)).items() if name in parts else ():
                costs.setdefault(who, {}).update(figures)
        for preset, figures in scores.items():
            for corpus in options.corpus or _CORPORA:
                figures.update(accuracy.measure(preset, corpus, Cache(Path(folder, "accuracy"))))
    if options.json:
        return json.dumps({"accuracy": scores, "speed": costs})
    tables = (scores and _accuracy(scores, accuracy.ROWS), costs and table(costs, speed.TARGETS))
    return "\n\n".join(one for one in tables if one)


def _accuracy(scores: Results, known: dict[str, tuple[float | None, ...]]) -> str:
    rows = [["Figure", "Paper", "Best published", *scores]]
    for name in dict.fromkeys([*known, *(name for own in scores.values() for name in own)]):
        paper, best, *wanted = known.get(name, (None,) * 4)
        targets = dict(zip(("quick", "thorough"), wanted, strict=True))
        cells = [_cell(own.get(name), targets.get(preset)) for preset, own in scores.items()]
        if any(cells):
            rows.append([name, _cell(paper), _cell(best), *cells])
    return markdown(rows)


def _cell(value: float | None, target: float | None = None) -> str:
    if value is None or target is None:
        return "" if value is None else str(value)
    return f"{value} ({target}, {'met' if value >= target else 'missed'})"
