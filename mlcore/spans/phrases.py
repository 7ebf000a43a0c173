"""Finding a type's marked phrases again, where the gold never shows what to leave unmarked.

A CRF that has seen no negative example marks nearly everything.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from mlcore.analysis.tokens import Analysis
from mlcore.spans.decoding import Candidate
from mlcore.spans.tags import Mark

Phrases = dict[str, dict[str, float]]
"""For each phrase and type, the share of the phrase's occurrences that were marked so."""

_MOST_TOKENS = 8


def learn_phrases(
    documents: Sequence[tuple[Analysis, Sequence[Mark]]], types: Collection[str]
) -> Phrases:
    marked = Counter(
        (analysis.phrase(mark.tokens), mark.type)
        for analysis, marks in documents
        for mark in set(marks)
        if mark.exact and mark.type in types and len(mark.tokens) <= _MOST_TOKENS
    )
    phrases: Phrases = {phrase: {} for phrase, _ in sorted(marked)}
    seen = Counter(
        phrase for analysis, _ in documents for phrase, _ in occurrences(analysis, phrases)
    )
    for (phrase, name), count in sorted(marked.items()):
        phrases[phrase][name] = count / seen[phrase]
    return phrases


def phrase_candidates(analysis: Analysis, phrases: Phrases) -> Iterator[Candidate]:
    for phrase, tokens in occurrences(analysis, phrases):
        for name, share in phrases[phrase].items():
            yield Candidate(name, tokens, share)


def occurrences(analysis: Analysis, phrases: Collection[str]) -> Iterator[tuple[str, range]]:
    for block in analysis.blocks if phrases else ():
        for first in block:
            for stop in range(first + 1, min(first + _MOST_TOKENS, block.stop) + 1):
                if (phrase := analysis.phrase(range(first, stop))) in phrases:
                    yield phrase, range(first, stop)
