"""Pairs of spans that might be linked, and the words that join them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mlcore.analysis.abbreviations import abbreviates
from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span

# The most tokens in each part: the source, the path up from it, the path down to the target,
# the target, the words between the two, and the words on either side of the pair.
PART_LENGTHS = (4, 4, 4, 4, 10, 4)

# Bounds the work on a sentence that is one long list.
_MOST_SPANS_APART = 15
_DISTANCE_STEPS = (0, 1, 2, 3, 4, 6, 9, 14, 24)


@dataclass(frozen=True, slots=True)
class Description:
    """A directed pair as the network reads it: each part's tokens, and facts about the whole."""

    parts: tuple[Sequence[int], ...]
    facts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Place:
    rank: int
    tokens: range
    sentence: int
    # From the span's own head up to the root of its sentence.
    ancestry: list[int]


class Pairs:
    """The spans of one document, placed among its tokens."""

    def __init__(self, analysis: Analysis, spans: Sequence[Span]) -> None:
        self.analysis = analysis
        self._spans = sorted(spans, key=lambda span: (span.start, -span.end))
        self._places = {span.id: self._place(span, rank) for rank, span in enumerate(self._spans)}

    def nearby(self) -> Iterator[tuple[Span, Span]]:
        """Each two spans that share a sentence, in text order."""
        sentences: dict[int, list[Span]] = defaultdict(list)
        for span in self._spans:
            if (place := self._places[span.id]).tokens:
                sentences[place.sentence].append(span)
        for spans in sentences.values():
            for after, first in enumerate(spans, start=1):
                yield from ((first, second) for second in spans[after : after + _MOST_SPANS_APART])

    def describe(self, source: Span, target: Span) -> Description:
        start, end = self._places[source.id], self._places[target.id]
        first, second = (start, end) if start.rank <= end.rank else (end, start)
        up, down = _shortest_path(start.ancestry, end.ancestry)
        between = range(first.tokens.stop, second.tokens.start)
        stop = max(first.tokens.stop, second.tokens.stop)
        around = [
            *range(max(first.tokens.start - 2, 0), first.tokens.start),
            *range(stop, min(stop + 2, len(self.analysis.tokens))),
        ]
        parts = (start.tokens, up, down, end.tokens, between, around)

        order = "forward" if first is start else "backward"
        if start.sentence != end.sentence:
            distance = "far"
        elif second.tokens.start < first.tokens.stop:
            distance = "overlap"
        else:
            distance = str(bisect_left(_DISTANCE_STEPS, len(between)))
        passed = [span.type for span in self._spans[first.rank + 1 : second.rank][:20]]
        one, other = (span.quote(self.analysis.document.text) for span in (source, target))
        facts = (
            f"source={source.type}",
            f"target={target.type}",
            f"distance={order} {distance}",
            f"path={min(len(up), 4)} {min(len(down), 4)}",
            f"spans between={order} {min(len(passed), 5)}",
            f"sources between={min(passed.count(source.type), 2)}",
            f"targets between={min(passed.count(target.type), 2)}",
            f"abbreviation={abbreviates(one, other) or abbreviates(other, one)}",
        )
        return Description(tuple(map(_ends, parts, PART_LENGTHS)), facts)

    def _place(self, span: Span, rank: int) -> _Place:
        tokens = self.analysis.covering(span.start, span.end)
        heads = (index for index in reversed(tokens) if not self._hangs_within(index, tokens))
        ancestry = []
        index = next(heads, None)
        while index is not None and index not in ancestry:
            ancestry.append(index)
            index = self.analysis.tokens[index].head
        return _Place(rank, tokens, self.analysis.sentence_number(tokens.start), ancestry)

    def _hangs_within(self, index: int, tokens: range) -> bool:
        head = self.analysis.tokens[index].head
        return head is not None and head in tokens


def _shortest_path(source: list[int], target: list[int]) -> tuple[list[int], list[int]]:
    """Up to the lowest common ancestor, and down from it. Both are empty without a parse."""
    for height, index in enumerate(source):
        if index in target:
            return source[: height + 1], target[target.index(index) :: -1]
    return [], []


def _ends(tokens: Sequence[int], most: int) -> Sequence[int]:
    """The tokens, without the middle ones if there are too many."""
    return tokens if len(tokens) <= most else [*tokens[: most // 2], *tokens[-(most // 2) :]]
