"""Replays a corpus through a running site, with a simulated annotator and its retrainings."""

import os
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.products.glossator import Glossator
from benchmarks.products.product import Stored
from mlcore.annotations import Span, spans_of
from mlcore.diff import extent_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.evaluation.scoring import score
from mlcore.formats import Corpus, read_corpus
from mlcore.links import links_of
from mlcore.schema import Schema

LAST = 50
_RETRAIN_AT = (10, 25, 50, 100, 200)
_OWN_SETTINGS = ("GLOSSATOR_", "DATABASE_URL", "CELERY_", "DJANGO_")
# A corpus has a few links that no editor makes, such as from a span to itself.
_LEAST_F1 = 0.995


class Effort(msgspec.Struct):
    """One document's actions, by their aim, and the number of suggestions that it showed."""

    suggested: dict[str, int]
    by_hand: dict[str, int]
    read: int


class _Site(Glossator):
    def set_up(self) -> None:
        # The encoder comes from the user's own hub settings and downloads.
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(_OWN_SETTINGS)}
        super().set_up()


def stretches(corpus: Corpus, retrain_at: Sequence[int] = _RETRAIN_AT) -> list[list[Effort]]:
    """The efforts between one retraining and the next. The last stretch has `LAST` documents."""
    golds = random.Random(0).sample(corpus.documents, len(corpus.documents))
    golds = [replace(gold, name=f"{number:05}") for number, gold in enumerate(golds)]
    edges = [0, *retrain_at, len(golds) - LAST, len(golds)]
    efforts = []
    with _Site.running() as site:
        texts = [Document(gold.name, gold.text) for gold in golds]
        stored = site.add_project("effort", corpus.schema, texts)
        for start, stop in pairwise(edges):
            if start:
                site.run(site.program, "train", "effort")
            efforts.append(annotate(site, stored[start:stop], golds[start:stop], corpus.schema))
            print(f"{stop} documents: {saved_percent(efforts[-1])}% saved", file=sys.stderr)
        site.run(site.program, "export", "effort", site.folder / "gold.jsonl")
        made = read_corpus([site.folder / "gold.jsonl"]).documents
    pairs = zip(golds, (document.items or () for document in made), strict=True)
    if (f1 := score(pairs, corpus.schema).overall.f1) < _LEAST_F1:
        raise UserError(f"The simulated annotator did not make the gold: its F1 is {f1:.3f}.")
    print(f"The annotator's gold against the corpus: F1 {100 * f1:.2f}", file=sys.stderr)
    return efforts


def annotate(
    site: Glossator, stored: Sequence[Stored], golds: Sequence[Document], schema: Schema
) -> list[Effort]:
    documents = [
        {"id": one.id, "gold": _marks(gold, schema)}
        for one, gold in zip(stored, golds, strict=True)
    ]
    cookies = site.http.cookies.get_dict()
    order = {"url": site.url, "cookies": cookies, "schema": schema, "documents": documents}
    command = ["node", str(Path(__file__).with_suffix(".js"))]
    done = subprocess.run(command, input=msgspec.json.encode(order), stdout=subprocess.PIPE)
    if done.returncode:
        raise UserError("The simulated annotator failed.")
    return msgspec.json.Decoder(Effort).decode_lines(done.stdout)


def saved_percent(efforts: Sequence[Effort]) -> float:
    suggested = sum(sum(effort.suggested.values()) for effort in efforts)
    by_hand = sum(sum(effort.by_hand.values()) for effort in efforts)
    return round(100 * (1 - suggested / by_hand), 1)


def _marks(gold: Document, schema: Schema) -> dict[str, Any]:
    def plain(span: Span) -> dict[str, Any]:
        return {"type": span.type, "fragments": extent_of(span, gold.text)}

    links = [
        {
            "type": link.type.name,
            "source": plain(link.source),
            "target": plain(link.target),
            "symmetric": link.symmetric,
        }
        for link in links_of(gold.items or (), schema)
    ]
    spans = sorted(spans_of(gold.items or ()), key=lambda span: (span.start, -span.end))
    return {"spans": [plain(span) for span in spans], "links": links}
