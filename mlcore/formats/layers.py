"""Fitting spans to formats that tag tokens, where a span is one run and a layer has no overlaps."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from mlcore.annotations import Fragment, Span, spans_of
from mlcore.documents import Document
from mlcore.formats.losses import Losses


class Run(NamedTuple):
    start: int
    end: int
    span: Span


def trimmed(text: str, start: int, end: int) -> Fragment:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def runs_of(document: Document, losses: Losses) -> list[Run]:
    """The spans that are one stretch of words. Fragments with only space between count as one."""
    text, runs = document.text, []
    for span in spans_of(document.items or ()):
        start, end = trimmed(text, span.start, span.end)
        if any(text[a:b].strip() for (_, a), (b, _) in pairwise(sorted(span.fragments))):
            losses.add_span("discontinuous spans", document, span)
        elif start == end:
            losses.add_span("spans of only white space", document, span)
        else:
            runs.append(Run(start, end, span))
    return runs


def flattened(runs: Iterable[Run]) -> tuple[list[Run], list[Run]]:
    """The runs that fit one layer, and the others. Of two that overlap, the longer is kept."""
    runs = sorted(runs, key=lambda run: (run.start - run.end, run.start))
    covered = bytearray(max((run.end for run in runs), default=0))
    kept, hidden = [], []
    for run in runs:
        if covered.find(1, run.start, run.end) >= 0:
            hidden.append(run)
        else:
            covered[run.start : run.end] = b"\x01" * (run.end - run.start)
            kept.append(run)
    return sorted(kept, key=lambda run: run.start), hidden
