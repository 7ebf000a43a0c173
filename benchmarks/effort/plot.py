"""The simulations as one picture: a row for each corpus."""

from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def draw(results: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(10, 3 * len(results)), layout="constrained")
    rows = figure.subplots(len(results), 3, squeeze=False)
    for (name, own), (saved, by_documents, by_spans) in zip(results.items(), rows, strict=True):
        if "stretches" in own:
            sizes, percents = zip(*own["stretches"], strict=True)
            saved.stairs(percents, [0, *accumulate(sizes)], baseline=None, linewidth=2)
            saved.axhline(0, color="grey", linewidth=0.5)
        saved.set(title=f"{name}: actions saved, simulated", xlabel="Documents done", ylabel="%")
        for order, points in own.get("curves", {}).items():
            documents, spans, f1 = zip(*points, strict=True)
            by_documents.plot(documents, f1, marker="o", label=f"{order} order")
            by_spans.plot(spans, f1, marker="o")
            by_documents.legend(frameon=False)
        by_documents.set(title="Queue order, simulated", xlabel="Gold documents", ylabel="Span F1")
        by_spans.set(title="The same, by work done", xlabel="Gold spans")
    figure.savefig(path, dpi=110)
