"""Carrying offsets from a text over to its corrected version."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import TypeVar

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from mlcore.annotations import Annotation, Fragment, Span
from mlcore.errors import UserError
from mlcore.suggesting.known_phrases import TOKEN

MOST_CHANGES = 10_000
_PIECE = re.compile(rf"{TOKEN.pattern}|\s+")
Moved = TypeVar("Moved", bound=Annotation)


class TextChange:
    """The texts are aligned word by word, so a span on a corrected word covers the new word."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        numbers: dict[str, int] = {}
        pieces = [_PIECE.findall(text) for text in (old, new)]
        first, second = ([numbers.setdefault(p, len(numbers)) for p in own] for own in pieces)
        distance = Levenshtein.distance(first, second, score_cutoff=MOST_CHANGES, score_hint=64)
        if distance > MOST_CHANGES:
            raise UserError(
                f"A correction may change {MOST_CHANGES:,} words and spaces at most. "
                "Import this as a new document."
            )
        before, after = ([0, *accumulate(map(len, own))] for own in pieces)
        steps = Levenshtein.opcodes(first, second, score_hint=distance)
        self._blocks = [
            (before[s.src_start], before[s.src_end], after[s.dest_start], after[s.dest_end], s.tag)
            for s in steps
            if s.tag != "insert"
        ]
        self._starts = [block[0] for block in self._blocks]

    def fragment(self, fragment: Fragment) -> Fragment:
        """Words that are added at an edge stay outside. If its words are gone, it has no width."""
        start, end = fragment
        first = self._moved(bisect_right(self._starts, start) - 1, start, is_end=False)
        last = self._moved(bisect_left(self._starts, end) - 1, end, is_end=True)
        if start == end or last <= first:
            return first, first
        words = self.new[first:last]
        if words == self.old[start:end] or not words.strip():
            return first, last
        return last - len(words.lstrip()), first + len(words.rstrip())

    def entry(self, entry: Moved) -> Moved:
        if not isinstance(entry, Span):
            return entry
        moved = [self.fragment(fragment) for fragment in entry.fragments]
        kept = [(start, end) for start, end in moved if start < end] or moved[:1]
        return replace(entry, fragments=tuple(dict.fromkeys(kept)))

    def touches(self, span: Span) -> bool:
        return self.entry(span).quote(self.new) != span.quote(self.old)

    def _moved(self, index: int, offset: int, is_end: bool) -> int:
        if index < 0:
            return 0
        start, end, new_start, new_end, tag = self._blocks[index]
        if tag == "equal":
            return new_start + offset - start
        return new_end if is_end or offset == end else new_start
