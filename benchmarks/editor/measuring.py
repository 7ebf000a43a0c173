"""One product's run: what is loaded, what is done to it, and the checks that it was done."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from statistics import median

from benchmarks.corpus import joined
from benchmarks.editor.controls import SPAN_TYPE
from benchmarks.editor.tab import FRAME_MS, Tab, tab_on
from benchmarks.products.comparing import medians
from benchmarks.products.glossator import Glossator
from benchmarks.products.product import Product, SavedSpan, Stored
from mlcore.annotations import spans_of
from mlcore.documents import Document
from mlcore.formats import Corpus

TARGETS = {
    "open_ms": 5,
    "next_ms": 3,
    "edit_ms": 2,
    "open_long_ms": 5,
    "edit_long_ms": 10,
    "script_bytes": 10,
}

_OPENINGS = 5
_LONG_OPENINGS = 3
_NEXT_DOCUMENTS = 11
_EDITED_PARAGRAPHS = 3
_EDITS_EACH = 5
_LONG_EDITS = 7
# So much of a text is on the first screen in every product.
_FIRST_SCREEN = 560


def measure(product: Product, corpus: Corpus) -> dict[str, float]:
    long_text = joined("long", corpus.documents[:100])
    paragraphs = product.add_project("ScienceIE", corpus.schema, corpus.documents)
    [long] = product.add_project("Long", corpus.schema, [long_text])
    for stored in (*paragraphs[: _NEXT_DOCUMENTS + 1], long):
        product.check(stored)

    with tab_on(product) as tab:
        script_bytes = tab.first_load_bytes(paragraphs[0])
        # Chromium keeps a script's compiled code from its second run on.
        for _ in range(2):
            tab.open(paragraphs[0])
        times = {"open_ms": [tab.open(stored) for stored in paragraphs[1 : _OPENINGS + 1]]}
        times["next_ms"] = tab.step_through(paragraphs[: _NEXT_DOCUMENTS + 1])
        times["edit_ms"] = []
        for stored in paragraphs[:_EDITED_PARAGRAPHS]:
            tab.open(stored)
            times["edit_ms"] += _edit(product, tab, stored, _EDITS_EACH)
        times |= _open_and_edit(product, tab, long, "long")
        figures = {**medians(product, times), "script_bytes": script_bytes}
        if isinstance(product, Glossator):
            figures |= _extremes(product, tab, corpus, long, long_text)
    return figures


def free_words(document: Document, count: int) -> list[SavedSpan]:
    """Spans to make: words of the first screen that occur once near it and touch no span."""
    spans = spans_of(document.items or ())
    nearby = document.text[: 10 * _FIRST_SCREEN]
    return [
        (word.start(), word.end(), SPAN_TYPE)
        for word in re.finditer(r"(?<= )[a-z]{4,}(?= )", document.text[:_FIRST_SCREEN])
        if nearby.count(word[0]) == 1
        and not any(span.start <= word.end() and word.start() <= span.end for span in spans)
    ][:count]


def dropped_share(frame_times: Iterable[float]) -> float:
    """The share of the display's refreshes for which the page drew no frame."""
    refreshes = [max(1, round((b - a) / FRAME_MS)) for a, b in pairwise(frame_times)]
    return 1 - len(refreshes) / sum(refreshes)


def _extremes(
    product: Product, tab: Tab, corpus: Corpus, long: Stored, long_text: Document
) -> dict[str, float]:
    shares = []
    for _ in range(3):
        tab.open(long)
        shares.append(dropped_share(tab.scroll()))
    documents = [
        joined("tenfold", [long_text] * 10),
        replace(long_text, name="unbroken", text=long_text.text.replace("\n", " ")),
    ]
    times: dict[str, list[float]] = {}
    for document in documents:
        [stored] = product.add_project(document.name, corpus.schema, [document])
        product.check(stored)
        times |= _open_and_edit(product, tab, stored, document.name)
    return {"scroll_dropped_share": round(median(shares), 3), **medians(product, times)}


def _open_and_edit(product: Product, tab: Tab, stored: Stored, name: str) -> dict[str, list[float]]:
    return {
        f"open_{name}_ms": [tab.open(stored) for _ in range(_LONG_OPENINGS)],
        f"edit_{name}_ms": _edit(product, tab, stored, _LONG_EDITS),
    }


def _edit(product: Product, tab: Tab, stored: Stored, count: int) -> list[float]:
    # From the bottom up, since a new label pushes the rows below it off the screen.
    spans = free_words(stored.document, count)[::-1]
    times = tab.label(stored, [stored.document.text[start:end] for start, end, _ in spans])
    product.wait_until(
        lambda: set(spans) <= set(product.saved(stored)[0]),
        f"did not save the spans made in {stored.document.name}",
        seconds=30,
    )
    return times
