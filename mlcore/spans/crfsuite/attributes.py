"""The attributes that NTNU's templates read, each worked out once for a document."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import msgspec

from mlcore.analysis import wordnet
from mlcore.analysis.tokens import Analysis, Token
from mlcore.spans.crfsuite.fitting import Features
from mlcore.spans.crfsuite.sequences import Marked
from mlcore.spans.crfsuite.templates import Template
from mlcore.spans.tags import Mark

Column = Sequence[tuple[object, ...]]

_LONGEST_TERM = 8
_SIMPLE: dict[str, Callable[[Token], object]] = {
    "word": lambda token: token.text,
    "lemma": lambda token: token.base_form,
    "pos": lambda token: token.tag,
    "shape": lambda token: token.shape,
    "stop": lambda token: token.is_stop,
    "punctuation": lambda token: token.is_punctuation,
    "number": lambda token: token.like_number,
    "alpha": lambda token: token.text.isalpha(),
    "ascii": lambda token: token.text.isascii(),
    "lower": lambda token: token.text.islower(),
    "upper": lambda token: token.text.isupper(),
    "digits": lambda token: token.text.isdigit(),
    "capital": lambda token: token.text[0].isupper(),
    "inner_upper": lambda token: any(map(str.isupper, token.text[1:])),
    "one_upper": lambda token: len(token.text) == 1 and token.text.isupper(),
    "short_upper": lambda token: len(token.text) < 5 and token.text.isupper(),
    "mixed": lambda token: all(any(map(test, token.text)) for test in (str.isdigit, str.isalpha)),
}


class Lexicon(msgspec.Struct, frozen=True):
    """What is known of words from outside the document.

    `uses` counts each word in the gold, and `marked` the gold documents that have it in a span.
    `terms` have no white space, so that it does not matter how a text is cut into tokens.
    """

    uses: dict[str, int]
    marked: dict[str, int]
    terms: dict[str, bool]
    wordnet: str

    @classmethod
    def of(cls, marked: Marked, terms: Iterable[str], wordnet_folder: Path | None) -> Self:
        return cls(
            Counter(token.text.lower() for analysis, _ in marked for token in analysis.tokens),
            Counter(word for one in marked for word in sorted(_marked_words(*one))),
            dict.fromkeys(sorted("".join(term.lower().split()) for term in terms), True),
            str(wordnet_folder or ""),
        )


class Attributes:
    """A gold document is given with its `marks`, so that it does not count towards the lexicon.

    Otherwise every word would be "in the training data" while training, and only then.
    """

    def __init__(
        self, analysis: Analysis, lexicon: Lexicon, marks: Sequence[Mark] | None = None
    ) -> None:
        self.analysis = analysis
        self._lexicon = lexicon
        self._words = [token.text.lower() for token in analysis.tokens]
        self._own_uses = Counter(() if marks is None else self._words)
        self._own_marked = _marked_words(analysis, marks or ())
        self._columns: dict[str, Column] = {}

    def set_boundaries(self, tags: Iterable[str]) -> None:
        self._columns["boundary"] = [(tag,) for tag in tags]

    def rows(self, templates: Sequence[Template]) -> list[Features]:
        """A row for each token. No window reaches past its sentence."""
        rows: list[Features] = [[b"bias"] for _ in self._words]
        for attribute, first, last in templates:
            column, joined = self._column(attribute), attribute.endswith("+")
            for offset in range(first, last + 1 - joined):
                for sentence in self.analysis.sentences:
                    stop = sentence.stop - max(offset + joined, 0)
                    for index in range(sentence.start + max(-offset, 0), stop):
                        rows[index] += _features(attribute, offset, column[index + offset])
        return rows

    def _column(self, attribute: str) -> Column:
        if attribute not in self._columns:
            self._columns[attribute] = self._worked_out(attribute)
        return self._columns[attribute]

    def _worked_out(self, attribute: str) -> Column:
        tokens, lexicon = self.analysis.tokens, self._lexicon
        kind, size = attribute.rstrip("1234"), int(attribute[-1]) if attribute[-1].isdigit() else 0
        if attribute.endswith("+"):
            single = self._column(attribute[:-1])
            return [(f"{a[0]} {b[0]}",) for a, b in pairwise(single)]
        if kind in ("hypernyms", "sense", "above"):
            if not lexicon.wordnet:
                return [()] * len(tokens)
            known = wordnet.opened(lexicon.wordnet)
            entries = (known(token.base_form, token.pos) for token in tokens)
            if kind == "hypernyms":
                return [entry.hypernyms for entry in entries]
            lists = (entry.senses if kind == "sense" else entry.above for entry in entries)
            return [names[size - 1 : size] or ("ND",) for names in lists]
        return [(value,) for value in self._single(kind, size)]

    def _single(self, kind: str, size: int) -> Iterable[object]:
        words, lexicon = self._words, self._lexicon
        match kind:
            case "prefix":
                return (word[:size] for word in words)
            case "suffix":
                return (word[-size:] for word in words)
            case "frequency":
                return ((lexicon.uses.get(w, 0) - self._own_uses[w]).bit_length() for w in words)
            case "marked":
                return (lexicon.marked.get(w, 0) > (w in self._own_marked) for w in words)
            case "term":
                return self._term_tags()
        return map(_SIMPLE[kind], self.analysis.tokens)

    def _term_tags(self) -> list[str]:
        tags = ["O"] * len(self._words)
        for first in range(len(tags) if self._lexicon.terms else 0):
            for stop in range(first + 1, min(first + _LONGEST_TERM, len(tags)) + 1):
                if "".join(self._words[first:stop]) in self._lexicon.terms:
                    tags[first] = "B" if tags[first] == "O" else tags[first]
                    tags[first + 1 : stop] = "I" * (stop - first - 1)
        return tags


@lru_cache(maxsize=200_000)
def _features(attribute: str, offset: int, values: tuple[object, ...]) -> Features:
    """Shared, so that rows hold one copy of each. A flag that is off says nothing."""
    return [f"{offset}{attribute}={value}".encode() for value in values if value is not False]


def _marked_words(analysis: Analysis, marks: Iterable[Mark]) -> set[str]:
    return {analysis.tokens[index].text.lower() for mark in marks for index in mark.tokens}
