"""`python -m benchmarks load`."""

import json
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.corpus import corpus_at
from benchmarks.load import crowd
from benchmarks.load.annotator import Annotator
from benchmarks.load.inside import numbered_copies
from benchmarks.products.glossator import Glossator
from benchmarks.table import markdown
from mlcore.errors import UserError
from mlcore.formats import write_corpus
from mlcore.recipes.presets import DEFAULT_PRESET, PRESETS

IMPORTED = 3500
_TRAINING = "/api/v1/projects/1/training/"
_INSIDE = (sys.executable, "-m", "benchmarks.load.inside")

Figures = dict[str, float]


class Site(Glossator):
    """It trains, so it gets the corpora, and the encoders that the user already has."""

    def set_up(self) -> None:
        wanted = ("HF_", "GLOSSATOR_CORPORA", "OMP_NUM_THREADS")
        self.environment["HF_HOME"] = str(Path.home() / ".cache/huggingface")
        self.environment |= {
            key: value for key, value in os.environ.items() if key.startswith(wanted)
        }
        self.environment["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
        super().set_up()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=int, default=300, help="of retraining; default: 300")
    parser.add_argument("--annotators", type=int, default=50, help="default: 50")
    parser.add_argument("--preset", choices=PRESETS, default=DEFAULT_PRESET)
    parser.add_argument("--gold", type=int, default=350, help="documents at first; default: 350")
    parser.add_argument("--only", choices=["import", "retrain"])


def run(options: Namespace) -> str:
    if min(options.seconds, options.annotators) < 1:
        raise UserError("--seconds and --annotators must be 1 or more.")
    with Site.running() as site:
        annotators = _fill(site, options)
        print("Training the first model", file=sys.stderr)
        _start_training(site, options.preset)
        site.wait_until(lambda: _has_trained(site), "did not train", seconds=3600)
        results = {}
        if options.only != "retrain":
            results["import"] = _measure(annotators, partial(_import, site, _corpus_file(site)))
        if options.only != "import":
            results["retrain"] = _measure(annotators, partial(_retrain, site, options))
    report = json.dumps(results) if options.json else _table(results)
    if any(figures["errors"] or figures["edits_lost_or_repeated"] for figures in results.values()):
        raise UserError(f"there were errors or lost edits, which are listed above.\n{report}")
    return report


def _fill(site: Site, options: Namespace) -> list[Annotator]:
    """With more documents than the quickest annotators could finish."""
    each = 5 + options.seconds // (crowd.EDITS_PER_DOCUMENT * min(crowd.PAUSE_SECONDS))
    site.run(*_INSIDE, "fill", options.gold, each * options.annotators, options.annotators)
    logins = json.loads((site.folder / "logins.json").read_text())
    return [Annotator(site.url, cookies, 1, "Material") for cookies in logins]


def _measure(annotators: Sequence[Annotator], meanwhile: Callable[[], Figures]) -> Figures:
    for annotator in annotators:
        annotator.open_next()
    start = time.monotonic()
    with crowd.at_work(annotators) as tally:
        done = meanwhile()
    seconds = round(time.monotonic() - start)
    wrong = [line for annotator in annotators for line in annotator.discrepancies()]
    for line in (*tally.errors, *wrong):
        print(line, file=sys.stderr)
    return {"seconds": seconds, **tally.figures(), "edits_lost_or_repeated": len(wrong), **done}


def _corpus_file(site: Site) -> Path:
    source, file = corpus_at("scienceie/train"), site.folder / "arrivals.zip"
    write_corpus(numbered_copies(source.documents, IMPORTED), source.schema, file, "brat")
    return file


def _import(site: Site, file: Path) -> Figures:
    print(f"Importing {IMPORTED:,} documents", file=sys.stderr)
    files = {"files": (file.name, file.read_bytes())}
    preview = site.request("POST", "/projects/2/import/", files=files).url.removeprefix(site.url)
    site.wait_until(lambda: 'name="becomes"' in _poll(site, preview), "made no preview")
    site.request("POST", preview, data={"becomes": "gold"})
    site.run(*_INSIDE, "wait")
    return {}


def _retrain(site: Site, options: Namespace) -> Figures:
    """One training follows another until the time is up."""
    print(f"Retraining for {options.seconds} s", file=sys.stderr)
    end, completed = time.monotonic() + options.seconds, 0
    _start_training(site, options.preset)
    while time.monotonic() < end:
        if _has_trained(site):
            completed += 1
            _start_training(site, options.preset)
    return {"trainings_completed": completed}


def _start_training(site: Site, preset: str) -> None:
    site.request("POST", _TRAINING, json={"preset": preset, "force": True})


def _has_trained(site: Site) -> bool:
    job = json.loads(_poll(site, _TRAINING))["job"]
    if job["error"]:
        raise UserError(f"The training failed. {job['error']}")
    return bool(job["state"] == "done")


def _poll(site: Site, path: str) -> str:
    """No more often than an admin's open page would."""
    time.sleep(1)
    return site.request("GET", path).text


def _table(results: dict[str, Figures]) -> str:
    keys = dict.fromkeys(key for figures in results.values() for key in figures)
    rows = [
        [key, *(f"{figures[key]:,}" if key in figures else "" for figures in results.values())]
        for key in keys
    ]
    return markdown([["Figure", *results], *rows])
