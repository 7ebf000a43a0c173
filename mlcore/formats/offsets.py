"""Finding how a file counted its offsets. The quoted texts decide."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate

from msgspec.structs import replace

from mlcore.annotations import Span

# How many units another tool may have counted for the character at an index.
Width = Callable[[str, int], int]

_COUNTINGS: dict[str, Width] = {
    "each CRLF as one character": lambda text, i: 0 if text[i : i + 2] == "\r\n" else 1,
    "each line end as two characters": lambda text, i: 2 if text[i] == "\n" else 1,
    "UTF-16 units": lambda text, i: 2 if text[i] > "\uffff" else 1,
    "UTF-8 bytes": lambda text, i: len(text[i].encode()),
}
_MARK = "a byte order mark"


def fits(span: Span, quotes: Sequence[str], text: str) -> bool:
    """Whether the span is in the text and, white space aside, says one of `quotes` if any."""
    if span.fragment_outside(len(text)):
        return False
    found = span.quote(text)
    return not quotes or found in quotes or any(found.split() == q.split() for q in quotes)


def recount(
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
        if all(fits(span, quotes[span.id], text) for span in moved):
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
