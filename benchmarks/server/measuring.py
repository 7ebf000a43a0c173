"""One product's run: the requests that are timed, and the checks that they did their work."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from itertools import product as pairs

from benchmarks.products.comparing import medians
from benchmarks.products.product import Product, SavedSpan, Stored
from mlcore.annotations import spans_of
from mlcore.errors import UserError
from mlcore.formats import Corpus

TARGETS = {
    "fetch_ms": 3,
    "save_ms": 2,
    "saves_per_s": 2,
    "import_s": 2,
    "export_s": 4,
    "start_s": 2,
    "web_rss_mb": 2,
}

_WARMING, _FETCHES = 20, 100
_SAVED_DOCUMENTS, _SAVES_EACH = 20, 5
_CLIENTS, _CLIENT_SAVES = 16, 20
_COPIES, _ROUNDS = 10, 3
# What a product does by itself after a step, such as indexing, must not fall into the next.
_REST_SECONDS = 4


def measure(product: Product, corpus: Corpus) -> dict[str, float]:
    unused = iter(product.add_project("ScienceIE", corpus.schema, corpus.documents, own=True))
    kind = corpus.schema.spans[0].name
    time.sleep(_REST_SECONDS)
    samples = {
        "fetch_ms": _fetches(product, list(islice(unused, _WARMING + _FETCHES)))[_WARMING:],
        "save_ms": _saves(product, list(islice(unused, _SAVED_DOCUMENTS)), kind),
        "saves_per_s": [
            _save_rate(product, list(islice(unused, _CLIENTS)), kind) for _ in range(_ROUNDS)
        ],
        **_transfers(product, corpus),
        "web_rss_mb": [sum(one.memory_info().rss for one in product.web_processes()) / 1e6],
        "start_s": [_restart(product) for _ in range(_ROUNDS)],
    }
    return medians(product, samples)


def new_spans(stored: Stored, kind: str, count: int) -> list[SavedSpan]:
    """Spans that the document does not have, since doccano refuses a copy."""
    taken = {(span.start, span.end) for span in spans_of(stored.document.items or ())}
    places = ((start, start + length) for length, start in pairs((3, 4), range(count)))
    return [(*place, kind) for place in places if place not in taken][:count]


@contextmanager
def _timing(samples: list[float], unit: float = 1) -> Iterator[None]:
    start = time.perf_counter()
    yield
    samples.append((time.perf_counter() - start) / unit)


def _fetches(product: Product, documents: Sequence[Stored]) -> list[float]:
    samples: list[float] = []
    for stored in documents:
        with _timing(samples, 1e-3):
            product.fetch(stored)
    product.check(documents[-1])
    return samples


def _saves(product: Product, documents: Sequence[Stored], kind: str) -> list[float]:
    samples: list[float] = []
    for stored in documents:
        save, spans = product.saver(stored), new_spans(stored, kind, _SAVES_EACH)
        for span in spans:
            with _timing(samples, 1e-3):
                save(span)
        product.check(stored, spans)
    return samples


def _save_rate(product: Product, documents: Sequence[Stored], kind: str) -> float:
    clients = [
        partial(_save_all, product.client().saver(stored), new_spans(stored, kind, _CLIENT_SAVES))
        for stored in documents
    ]
    seconds: list[float] = []
    with ThreadPoolExecutor(len(clients)) as pool, _timing(seconds):
        taken = list(pool.map(lambda client: client(), clients))
    if refused := len(clients) * _CLIENT_SAVES - sum(map(len, taken)):
        print(product.name, f"refused {refused} saves", file=sys.stderr)
    for stored, spans in zip(documents, taken, strict=True):
        if not set(spans) <= set(product.saved(stored)[0]):
            raise UserError(f"{product.name} lost a save in {stored.document.name}.")
    return sum(map(len, taken)) / seconds[0]


def _save_all(save: Callable[[SavedSpan], None], spans: Sequence[SavedSpan]) -> list[SavedSpan]:
    """Gives those that the server took."""
    taken = []
    for span in spans:
        try:
            save(span)
        except UserError:
            continue
        taken.append(span)
    return taken


def _transfers(product: Product, corpus: Corpus) -> dict[str, list[float]]:
    documents = [
        replace(document, name=f"{document.name}-{copy}")
        for copy in range(_COPIES)
        for document in corpus.documents
    ]
    file = product.import_file(corpus.schema, documents)
    wanted = sorted(len(spans_of(document.items or ())) for document in documents)
    imports: list[float] = []
    exports: list[float] = []
    for number in range(_ROUNDS):
        project = product.create_project(f"Bulk {number}", corpus.schema)
        with _timing(imports):
            product.upload(project, file)
        time.sleep(_REST_SECONDS)
        with _timing(exports):
            exported = product.export(project)
        if sorted(product.spans_in(exported)) != wanted:
            raise UserError(f"{product.name} did not export the spans that it imported.")
    return {"import_s": imports, "export_s": exports}


def _restart(product: Product) -> float:
    time.sleep(_REST_SECONDS)
    product.stop()
    seconds: list[float] = []
    with _timing(seconds):
        product.start()
        product.wait_until(product.answers, "did not start again", pause=0.01)
    return seconds[0]
