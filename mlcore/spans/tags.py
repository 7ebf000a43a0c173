"""Gold spans as BIOES tags, one chain per type. A token that the gold is silent on has None."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from mlcore.analysis.tokens import Analysis
from mlcore.annotations import spans_of
from mlcore.diff import extent_of

BEGIN, INSIDE, OUTSIDE, END, SINGLE = "BIOES"


@dataclass(frozen=True, slots=True)
class Mark:
    """A gold span's tokens. It is `exact` if they are one sentence's, and no more than the span."""

    type: str
    tokens: range
    exact: bool


def marks_of(analysis: Analysis) -> list[Mark]:
    text = analysis.document.text
    marks = []
    for span in spans_of(analysis.document.items or ()):
        extent = extent_of(span, text)
        for start, end in extent:
            if text[start:end].strip() and (tokens := analysis.covering(start, end)):
                exact = (
                    len(extent) == 1
                    and text[slice(*analysis.offsets(tokens))] == text[start:end].strip()
                    and analysis.sentence_number(tokens[0]) == analysis.sentence_number(tokens[-1])
                )
                marks.append(Mark(span.type, tokens, exact))
    return marks


def tags_for(analysis: Analysis, marks: list[Mark], span_type: str) -> list[str | None]:
    """Of two spans of the type that overlap, the longer is tagged."""
    own = [mark for mark in marks if mark.type == span_type]
    tags: list[str | None] = [OUTSIDE] * len(analysis.tokens)
    if not analysis.document.is_complete_for(span_type):
        tags = _outside_where_evident(analysis, marks)
    taken: set[int] = set()
    for mark in sorted(own, key=lambda mark: (not mark.exact, -len(mark.tokens))):
        if taken.isdisjoint(mark.tokens):
            taken.update(mark.tokens)
            size = len(mark.tokens)
            chain = chain_of(size) if mark.exact else [None] * size
            tags[mark.tokens.start : mark.tokens.stop] = chain
    return tags


def chain_of(size: int) -> list[str]:
    return [SINGLE] if size == 1 else [BEGIN, *[INSIDE] * (size - 2), END]


def known_runs(tags: list[str | None], sentence: range) -> Iterator[range]:
    """The stretches of a sentence that have tags. CRFsuite cannot skip a token in a sequence."""
    for known, run in groupby(sentence, key=lambda index: tags[index] is not None):
        if known:
            indexes = list(run)
            yield range(indexes[0], indexes[-1] + 1)


def _outside_where_evident(analysis: Analysis, marks: list[Mark]) -> list[str | None]:
    """Partial gold still says where the spans that it marks end, and which type was chosen.

    So the tokens in and beside them are outside every type but theirs. Spans of complete types
    say nothing of the kind: they were marked before the incomplete types were there to choose.
    """
    tags: list[str | None] = [None] * len(analysis.tokens)
    for mark in marks:
        if mark.exact and not analysis.document.is_complete_for(mark.type):
            for index in range(max(mark.tokens.start - 1, 0), min(mark.tokens.stop + 1, len(tags))):
                tags[index] = OUTSIDE
    return tags
