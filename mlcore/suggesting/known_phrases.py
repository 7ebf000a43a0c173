"""Suggesting with no model, by finding phrases whose type is known. It needs no tokenizer."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

from mlcore.annotations import Span, spans_of
from mlcore.documents import Document

# Thai, Japanese and Chinese put no space between words, so each character counts as one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]+|[\u0300-\u036f]+)++|\S")
_CASED_BELOW = 5
LONGEST_PHRASE = 300
_LEAST_SHARE = 0.4
_NO_PART = Counter[str](), Counter[str]()


class Match(NamedTuple):
    start: int
    end: int
    type: str
    confidence: float | None = None


def key_of(phrase: str) -> str:
    """The same for each occurrence. Case counts in short phrases: "As" is not "as"."""
    words = " ".join(token.lower() for token in TOKEN.findall(phrase))
    return words + "\t" + (" ".join(phrase.split()) if len(phrase) < _CASED_BELOW else "")


def term_index(terms: Mapping[str, str]) -> list[str]:
    """A line for each term that has a type, in the order that `term_matches` needs."""
    return sorted(f"{key_of(term)}\t{name}" for term, name in terms.items() if name)


def term_matches(text: str, index: Sequence[str]) -> Iterator[Match]:
    for start, end, line in occurrences(text, index):
        yield Match(start, end, line.rpartition("\t")[2])


@dataclass(frozen=True, slots=True)
class Labelled:
    """How often each phrase was given each type, and how often it stood where it could have been.

    Only a text that is complete for a type shows that a phrase was left unmarked on purpose.
    `parts` has what each text adds to `marked` and to `seen`.
    """

    lines: list[str]
    marked: Counter[str]
    seen: Counter[str]
    parts: Mapping[str, tuple[Counter[str], Counter[str]]]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        marks = [_marks(document) for document in documents]
        lines = sorted({line for own in marks for _, _, line in own})
        parts = {document.text: (Counter[str](), Counter[str]()) for document in documents}
        for document, own in zip(documents, marks, strict=True):
            marked, seen = parts[document.text]
            for counts in (marked, seen):
                counts.update(line for _, _, line in own)
            if document.complete_for == frozenset():
                continue
            # Part of a longer span says nothing against the phrase where it stands alone.
            inner = {at for start, end, _ in own for at in range(start + 1, end)}
            for start, end, line in occurrences(document.text, lines):
                unmarked = (start, end, line) not in own and not {start, end} & inner
                if unmarked and document.is_complete_for(line.rpartition("\t")[2]):
                    seen[line] += 1
        totals = (Counter(chain(*(part[n].elements() for part in parts.values()))) for n in (0, 1))
        return cls(lines, next(totals), next(totals), parts)

    def counts(self, line: str, without: str) -> tuple[int, int]:
        """How often it was marked and seen, in the texts other than `without`."""
        marked, seen = self.parts.get(without, _NO_PART)
        return self.marked[line] - marked[line], self.seen[line] - seen[line]


def labelled_matches(text: str, sources: Sequence[Labelled]) -> Iterator[Match]:
    """The phrases that mostly have a type. One that was labelled once is as likely right as not.

    A copy of the text does not count, since it would give its own annotations away.
    """
    for start, end, line in {one for source in sources for one in occurrences(text, source.lines)}:
        marked, seen = map(sum, zip(*(one.counts(line, text) for one in sources), strict=True))
        share = marked / (seen + 1)
        if share >= _LEAST_SHARE:
            yield Match(start, end, line.rpartition("\t")[2], round(share, 3))


def spans_from(matches: Iterable[Match], taken: Iterable[Span] = ()) -> list[Span]:
    """The longest of matches that overlap, and none that overlaps a span that is there."""
    covered = {at for span in taken for at in range(span.start, span.end)}
    chosen = []
    for match in sorted(matches, key=lambda m: (m.start - m.end, -(m.confidence or 0), m[:3])):
        if covered.isdisjoint(characters := range(match.start, match.end)):
            covered.update(characters)
            chosen.append(match)
    return [
        Span(
            id=f"T{number}",
            type=name,
            fragments=((start, end),),
            origin="suggested",
            confidence=confidence,
        )
        for number, (start, end, name, confidence) in enumerate(sorted(chosen), start=1)
    ]


def _marks(document: Document) -> set[tuple[int, int, str]]:
    return {
        (span.start, span.end, f"{key_of(span.quote(document.text))}\t{span.type}")
        for span in spans_of(document.items or ())
        if len(span.fragments) == 1 and span.end - span.start <= LONGEST_PHRASE
    }


def occurrences(text: str, lines: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Where the phrase of each line stands as whole words. Sorted lines serve as a trie."""
    tokens = list(TOKEN.finditer(text)) if lines else []
    folded, count = [token[0].lower() for token in tokens], len(lines)
    for first, opening in enumerate(tokens):
        words, last, at = folded[first], first, 0
        while True:
            at = bisect_left(lines, exact := words + "\t", at)
            while at < count and lines[at].startswith(exact):
                start, end = opening.start(), tokens[last].end()
                if lines[at].split("\t")[1] in ("", text[start:end]):
                    yield start, end, lines[at]
                at += 1
            # A space sorts right after a tab, so any longer phrase comes next.
            last += 1
            if at == count or last == len(tokens) or not lines[at].startswith(words + " "):
                break
            words = f"{words} {folded[last]}"
