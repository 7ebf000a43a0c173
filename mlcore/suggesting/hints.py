"""What a model thought likely beyond its suggestions, so that an editor need never ask it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Item, Span
from mlcore.links import Link

if TYPE_CHECKING:  # The web process reads hints, and does without numpy.
    from mlcore.spans.decoding import Candidate, Nesting
    from mlcore.suggesting.calibration import Calibration, Guess

SpanHint = tuple[int, int, str, float]
"""A start, an end, a type and a confidence."""
LinkHint = tuple[int, int, str, int, int, str, str]
"""The start, end and type of a source and of a target, and the likeliest link between them."""


class Hints(msgspec.Struct, frozen=True):
    """`nestings` are the outer and inner types that the gold nests. None means that any may."""

    spans: list[SpanHint]
    links: list[LinkHint]
    nestings: list[tuple[str, str]] | None


class Advice(msgspec.Struct, frozen=True):
    items: tuple[Item, ...]
    hints: Hints


def span_hints(
    analysis: Analysis, guesses: Iterable[Guess[Candidate]], calibration: Calibration
) -> list[SpanHint]:
    """Every candidate, whether or not it is suggested, in text order."""
    return sorted(
        (*analysis.offsets(one.tokens), one.type, round(calibration.confidence(evidence), 3))
        for one, evidence in guesses
    )


def link_hints(links: Iterable[Link]) -> list[LinkHint]:
    def end(span: Span) -> tuple[int, int, str]:
        return span.start, span.end, span.type

    return [(*end(link.source), *end(link.target), link.type.name) for link in links]


def nested_types(nestings: frozenset[Nesting] | None) -> list[tuple[str, str]] | None:
    if nestings is None:
        return None
    return sorted((outer, inner) for outer, inner, equal in nestings if not equal)
