"""Pairs of spans that might be linked, and the words that join them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from mlcore.analysis.abbreviations import abbreviates, is_spelt_by
from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span
from mlcore.recipes.settings import PairInput

# The most tokens in each part. All the parts are: the source, the path up from it, the path down
# to the target, the target, the words between the two, and the words on either side of the pair.
PART_LENGTHS: dict[PairInput, tuple[int, ...]] = {
    "all parts": (4, 4, 4, 4, 10, 4),
    "path parts": (4, 4, 4, 4),
    "path": (14,),
    "sentence": (40,),
}
_IN_SOURCE, _IN_TARGET, _RISING = 1, 2, 4

# Bounds the work on a sentence that is one long list.
_MOST_SPANS_APART = 15
_DISTANCE_STEPS = (0, 1, 2, 3, 4, 6, 9, 14, 24)
_LONGEST_PATTERN = 40
# What stands between the members of a list, once spans have become "_".
_LIST_FILLERS = frozenset(("_", ",", "and", "or", "the", "a"))


@dataclass(frozen=True, slots=True)
class Description:
    """A directed pair as the network reads it: each part's tokens, and facts about the whole.

    Texterra's inputs have no facts. They flag each token instead.
    """

    parts: tuple[Sequence[int], ...]
    facts: tuple[str, ...] = ("",)
    flags: tuple[Sequence[int], ...] = ()


@dataclass(frozen=True, slots=True)
class _Place:
    rank: int
    tokens: range
    sentence: int
    # From the span's own head up to the root of its sentence.
    ancestry: list[int]
    quote: str


class Pairs:
    """The spans of one document, placed among its tokens."""

    def __init__(self, analysis: Analysis, spans: Sequence[Span]) -> None:
        self.analysis = analysis
        self._spans = sorted(spans, key=lambda span: (span.start, -span.end))
        self._places = {span.id: self._place(span, rank) for rank, span in enumerate(self._spans)}
        # Inner spans come later, and so win.
        self._types = {i: span.type for span in self._spans for i in self._places[span.id].tokens}

    def nearby(self) -> Iterator[tuple[Span, Span]]:
        """Each two spans that share a sentence, in text order."""
        sentences: dict[int, list[Span]] = defaultdict(list)
        for span in self._spans:
            if (place := self._places[span.id]).tokens:
                sentences[place.sentence].append(span)
        for spans in sentences.values():
            for after, first in enumerate(spans, start=1):
                yield from ((first, second) for second in spans[after : after + _MOST_SPANS_APART])

    def token_symbols(self, index: int, kind: PairInput) -> tuple[str, ...]:
        token = self.analysis.tokens[index]
        if kind != "all parts":
            return ("" if kind == "sentence" else token.dependency,)
        return (
            f"word={token.text.lower()}",
            f"shape={token.shape}",
            f"tag={token.tag}",
            f"dependency={token.dependency}",
            f"span={self._types.get(index, '')}",
        )

    def describe(self, source: Span, target: Span, kind: PairInput = "all parts") -> Description:
        start, end = self._places[source.id], self._places[target.id]
        if kind != "all parts":
            return self._as_texterra(start, end, kind)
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
        passed = [
            span.type for span in self._spans[first.rank + 1 : min(second.rank, first.rank + 21)]
        ]
        facts = (
            f"source={source.type}",
            f"target={target.type}",
            f"distance={order} {distance}",
            f"path={min(len(up), 4)} {min(len(down), 4)}",
            f"spans between={order} {min(len(passed), 5)}",
            f"sources between={min(passed.count(source.type), 2)}",
            f"targets between={min(passed.count(target.type), 2)}",
            f"types={order} {source.type} {target.type}",
            f"route={self._route(up, down)}",
            *(f"{order} {fact}" for fact in self._wording(between, stop)),
            *_likeness(start.quote, end.quote, f"{order} {len(between) < 3}"),
        )
        return Description(tuple(map(_ends, parts, PART_LENGTHS[kind])), facts)

    def _as_texterra(self, source: _Place, target: _Place, kind: PairInput) -> Description:
        up, down = _shortest_path(source.ancestry, target.ancestry)
        parts: tuple[Sequence[int], ...] = (source.tokens, up, down, target.tokens)
        if kind == "path":
            steps = (
                i for i in (*up, *down[1:]) if i not in source.tokens and i not in target.tokens
            )
            parts = ([*source.tokens, *steps, *target.tokens],)
        elif kind == "sentence":
            parts = (self._sentence_around([*source.tokens, *target.tokens]),)
        parts = tuple(map(_ends, parts, PART_LENGTHS[kind]))
        rising = () if kind == "sentence" else {*source.tokens, *up}
        bits = ((source.tokens, _IN_SOURCE), (target.tokens, _IN_TARGET), (rising, _RISING))
        flags = ([sum(bit for own, bit in bits if i in own) for i in part] for part in parts)
        return Description(parts, flags=tuple(flags))

    def _sentence_around(self, tokens: Sequence[int]) -> range:
        """A sentence that is too long loses its words that are furthest from these."""
        if not tokens:
            return range(0)
        first, stop = min(tokens), max(tokens) + 1
        start, end = (
            self.analysis.sentences[self.analysis.sentence_number(i)] for i in (first, stop - 1)
        )
        spare = max(PART_LENGTHS["sentence"][0] - (stop - first), 0)
        before = min(first - start.start, max(spare // 2, spare - (end.stop - stop)))
        return range(first - before, min(stop + spare - before, end.stop))

    def _route(self, up: Sequence[int], down: Sequence[int]) -> str:
        """The path's labels, the same for each member of a list."""
        sides = ([self.analysis.tokens[i].dependency for i in side] for side in (up[:-1], down[1:]))
        return " ^ ".join(" ".join(label for label in side if label != "conj") for side in sides)

    def _wording(self, between: range, after: int) -> tuple[str, ...]:
        """Patterns such as "_ such as _" and "_ ( _ )", of the words that give a sentence form."""
        tokens = self.analysis.tokens

        def outline(index: int) -> str:
            token = tokens[index]
            if index in self._types:
                return "_"
            telling = token.is_stop or token.is_punctuation or len(between) < 4
            return token.text.lower() if telling else "*"

        pattern = [word for word, _ in groupby(map(outline, between[:_LONGEST_PATTERN]))]
        lead = list(pattern)
        while lead and lead[-1] in _LIST_FILLERS:
            lead.pop()
        closer = tokens[after].text if after < len(tokens) and tokens[after].is_punctuation else ""
        return (
            f"pattern={' '.join(pattern)}",
            f"lead={' '.join(lead)}",
            f"opening={' '.join(pattern[:2])} {closer}",
        )

    def _place(self, span: Span, rank: int) -> _Place:
        tokens = self.analysis.covering(span.start, span.end)
        heads = (index for index in reversed(tokens) if not self._hangs_within(index, tokens))
        ancestry = []
        index = next(heads, None)
        while index is not None and index not in ancestry:
            ancestry.append(index)
            index = self.analysis.tokens[index].head
        sentence = self.analysis.sentence_number(tokens.start)
        return _Place(rank, tokens, sentence, ancestry, span.quote(self.analysis.document.text))

    def _hangs_within(self, index: int, tokens: range) -> bool:
        head = self.analysis.tokens[index].head
        return head is not None and head in tokens


def _likeness(source: str, target: str, setting: str) -> tuple[str, ...]:
    one, other = source.lower(), target.lower()
    same_head = one.rpartition(" ")[2].rstrip("s") == other.rpartition(" ")[2].rstrip("s")
    return (
        f"abbreviation={abbreviates(source, target) or abbreviates(target, source)}",
        f"letters={setting} {is_spelt_by(source, target)} {is_spelt_by(target, source)}",
        f"shared={same_head} {one in other} {other in one}",
    )


def _shortest_path(source: list[int], target: list[int]) -> tuple[list[int], list[int]]:
    """Up to the lowest common ancestor, and down from it. Both are empty without a parse."""
    for height, index in enumerate(source):
        if index in target:
            return source[: height + 1], target[target.index(index) :: -1]
    return [], []


def _ends(tokens: Sequence[int], most: int) -> Sequence[int]:
    """The tokens, without the middle ones if there are too many."""
    return tokens if len(tokens) <= most else [*tokens[: most // 2], *tokens[-(most // 2) :]]
