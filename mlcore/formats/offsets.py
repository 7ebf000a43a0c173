"""Finding how a file counted its offsets. The quoted texts decide."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate

from msgspec.structs import replace

from mlcore.annotations import Fragment, Span

# How many units another tool may have counted for the character at an index.
Width = Callable[[str, int], int]

_COUNTINGS: dict[str, Width] = {
    "each CRLF as one character": lambda text, i: 0 if text[i : i + 2] == "\r\n" else 1,
    "each line end as two characters": lambda text, i: 2 if text[i] == "\n" else 1,
    "UTF-16 units": lambda text, i: 2 if text[i] > "\uffff" else 1,
    "UTF-8 bytes": lambda text, i: len(text[i].encode()),
}
_MARK = "a byte order mark"


Finding = tuple[str, str]
"""A span's id, and a sentence about it."""


def settled(
    spans: list[Span], quotes: Mapping[str, Sequence[str]], text: str
) -> tuple[list[Span], Finding | None, list[Finding]]:
    """The spans in code points, a remark if they had to move, and the faults if nothing fits."""
    misfits = [span for span in spans if not _fits(span, quotes[span.id], text)]
    if not misfits:
        return spans, None, []
    if recounted := _recount(spans, quotes, text):
        counting, moved = recounted
        message = f"The offsets counted {counting}, and were moved to fit the quoted texts."
        return moved, (misfits[0].id, message), []
    return spans, None, [(span.id, _fault(span, quotes[span.id], text)) for span in misfits]


def _fault(span: Span, quotes: Sequence[str], text: str) -> str:
    if _fits(span, (), text):
        found = " ".join(span.quote(text).split())
        reason = f"quotes “{quotes[0][:60]}”, but the text has “{found[:60]}”"
    else:
        reason = f"is reversed or outside the text, which has {len(text)} characters,"
    return f"{span.id} {reason} at {written(span.fragments)}."


def written(fragments: Sequence[Fragment]) -> str:
    return ";".join(f"{start} {end}" for start, end in fragments)


def from_utf16(text: str, fragments: Sequence[Fragment]) -> list[Fragment] | None:
    """The fragments in code points, or None if an edge falls inside a character."""
    wide = re.finditer("[\U00010000-\U0010ffff]", text)
    middles = [match.start() + before + 1 for before, match in enumerate(wide)]
    if not set(middles).isdisjoint(edge for fragment in fragments for edge in fragment):
        return None
    return [(a - bisect_left(middles, a), b - bisect_left(middles, b)) for a, b in fragments]


def _fits(span: Span, quotes: Sequence[str], text: str) -> bool:
    """Whether the span is in the text and, white space aside, says one of `quotes` if any."""
    if span.fragment_outside(len(text)):
        return False
    found = span.quote(text)
    return not quotes or found in quotes or any(found.split() == q.split() for q in quotes)


def _recount(
    spans: Sequence[Span], quotes: Mapping[str, Sequence[str]], text: str
) -> tuple[str, list[Span]] | None:
    """The way of counting under which every span fits, and the spans moved to code points."""
    for counting, positions in _readings(text):
        try:
            moved = [
                replace(
                    span, fragments=tuple((positions[a], positions[b]) for a, b in span.fragments)
                )
                for span in spans
            ]
        except KeyError:
            continue
        if all(_fits(span, quotes[span.id], text) for span in moved):
            return counting, moved
    return None


def _readings(text: str) -> Iterator[tuple[str, dict[int, int]]]:
    yield _MARK, {index + 1: index for index in range(len(text) + 1)}
    for counting, width in _COUNTINGS.items():
        offsets = list(accumulate((width(text, i) for i in range(len(text))), initial=0))
        # The earliest index wins, so that a span never ends between a CR and its LF.
        positions = {offset: index for index, offset in reversed(list(enumerate(offsets)))}
        yield counting, positions
        mark = 3 if counting == "UTF-8 bytes" else 1
        yield f"{counting} and {_MARK}", {at + mark: index for at, index in positions.items()}
