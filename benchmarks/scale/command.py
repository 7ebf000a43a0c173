"""`python -m benchmarks scale`."""

import json
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.products.glossator import Glossator
from benchmarks.table import markdown

SIZES, SAMPLES, TARGET = (500, 50_000), 15, 3
PAGES = {
    "List": "",
    "List, last page": "?page=999999",
    "List, by name": "?name=-123",
    "Waiting for review": "review/",
    "Search, a common word": "search/?phrase=the",
    "Search, a rare word": "search/?phrase=number123",
    "Search, common words never side by side": "search/?phrase=the+of+and",
    "Search, a type": "search/?type=Task",
    "Search, words and a type": "search/?phrase=energy&type=Process",
    "Search, a relation in the gold": "search/?relation=Hyponym-of&whose=gold",
    "Search, a person and a status": "search/?whose=2&status=review",
    "Search, filters that nothing fits": "search/?type=Material&origin=corrected",
    "Search, a common word and a rare filter": "search/?phrase=the&whose=1",
    "Dashboard": "dashboard/",
}


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(options: Namespace) -> str:
    with ExitStack() as stack:
        sites = [stack.enter_context(Glossator.running()) for _ in SIZES]
        for site, size in zip(sites, SIZES, strict=True):
            site.environment["GLOSSATOR_CORPORA"] = os.environ.get("GLOSSATOR_CORPORA", "")
            site.environment["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
            site.run(sys.executable, "-m", "benchmarks.scale.filling", size)
        steps: dict[str, Callable[[Glossator], float]] = {"Queue: the next document": _take_next}
        steps |= {name: partial(_timed_page, path=path) for name, path in PAGES.items()}
        results = {}
        for name, step in steps.items():
            # In turns, so that the machine's moods fall on both alike. The first warms up.
            samples = [[step(site) for site in sites] for _ in range(SAMPLES + 1)][1:]
            results[name] = [round(median(own), 1) for own in zip(*samples, strict=True)]
    if options.json:
        return json.dumps(results)
    rows = [
        [
            name,
            str(small),
            str(large),
            f"{large / small:.1f}x" + ", missed" * (large > TARGET * small),
        ]
        for name, (small, large) in results.items()
    ]
    return markdown([["Milliseconds", *(f"{size:,}" for size in SIZES), "Ratio"], *rows])


def _timed_page(site: Glossator, path: str) -> float:
    start = time.perf_counter()
    site.request("GET", f"/projects/1/{path}")
    return 1000 * (time.perf_counter() - start)


def _take_next(site: Glossator) -> float:
    """Being handed a document and getting its page. It is then skipped, so the next is new too."""
    start = time.perf_counter()
    page = site.request("GET", "/projects/1/next/")
    took = time.perf_counter() - start
    site.request("POST", f"/api/v1/documents/{page.url.split('/')[-2]}/skip/", json={"text": "No"})
    return 1000 * took
