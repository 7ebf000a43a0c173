"""`python -m benchmarks effort`."""

import json
import shutil
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.corpus import corpus_at
from benchmarks.effort import replay
from benchmarks.table import markdown
from mlcore.analysis.cache import Cache
from mlcore.errors import UserError

Figures = dict[str, Any]

_PARTS = ("actions", "order")
_TARGETS = {"scienceie": 35, "wet-lab": 60}
# The folders to take documents from, and the one to score on.
_ORDER_SPLITS = {"scienceie": (("train", "dev"), "test"), "wet-lab": (("train",), "dev")}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", choices=_PARTS)
    parser.add_argument("--corpus", action="append", choices=_TARGETS, help="may be repeated")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw both there, as SVG or PNG")


def run(options: Namespace) -> str:
    if options.only != "order" and not shutil.which("node"):
        raise UserError("The simulated annotator runs the editor's own code, which needs Node.")
    results = {
        name: ({} if options.only == "order" else _actions(name))
        | ({} if options.only == "actions" else _order(name))
        for name in options.corpus or _TARGETS
    }
    if options.plot:
        from benchmarks.effort.plot import draw  # matplotlib is slow to import.

        draw(results, options.plot)
    return json.dumps(results) if options.json else _table(results)


def _actions(name: str) -> Figures:
    stretches = replay.stretches(corpus_at(f"{name}/train", f"{name}/dev"))
    last = stretches[-1]
    return {
        "saved_percent": replay.saved_percent(last),
        "target_percent": _TARGETS[name],
        "actions_by_hand": _mean(sum(one.by_hand.values()) for one in last),
        "actions_with_suggestions": _mean(sum(one.suggested.values()) for one in last),
        "suggestions_read": _mean(one.read for one in last),
        "actions_by_aim": {
            aim: [_mean(one.by_hand[aim] for one in last), _mean(o.suggested[aim] for o in last)]
            for aim in last[0].by_hand
        },
        "stretches": [(len(own), replay.saved_percent(own)) for own in stretches],
    }


def _order(name: str) -> Figures:
    from benchmarks.effort import order  # This imports torch.

    sources, scored = _ORDER_SPLITS[name]
    pool = corpus_at(*(f"{name}/{split}" for split in sources))
    judged = corpus_at(f"{name}/{scored}").documents
    with tempfile.TemporaryDirectory() as folder:
        random, learning = (
            order.curve(pool, judged, by_learning, Cache(Path(folder)))
            for by_learning in (False, True)
        )
    aim = random[-1]
    reached = order.reaching(learning, aim.f1)
    return {
        "random_f1_at_200": round(aim.f1, 1),
        "random_spans_at_200": round(aim.spans),
        "documents_to_reach_it": reached and round(reached.documents),
        "spans_to_reach_it": reached and round(reached.spans),
        "curves": {"random": random, "learning": learning},
    }


def _mean(values: Iterable[float]) -> float:
    return round(fmean(values), 1)


def _table(results: dict[str, Figures]) -> str:
    first = next(iter(results.values()))
    keys = [key for key, value in first.items() if not isinstance(value, list | dict)]
    rows = [
        [key, *("not by 200" if own[key] is None else str(own[key]) for own in results.values())]
        for key in keys
    ]
    return markdown([["Simulated", *results], *rows])
