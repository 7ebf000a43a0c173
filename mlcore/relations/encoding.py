"""Turns described pairs into the network's tensors."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

import torch

from mlcore.analysis.tokens import Analysis, Token
from mlcore.relations.network import Inputs
from mlcore.relations.pairs import PART_LENGTHS, Description
from mlcore.relations.vectors import WordVectors

_MOST_SYMBOLS = 2000
_LEAST_USES = 3


def common_token_symbols(analyses: Iterable[Analysis]) -> list[str]:
    """The words, shapes, tags and dependency labels that earn an embedding of their own."""
    tokens = (token for analysis in analyses for token in analysis.tokens)
    counts = Counter(symbol for token in tokens for symbol in _symbols(token))
    return [symbol for symbol, uses in counts.most_common(_MOST_SYMBOLS) if uses >= _LEAST_USES]


class Encoder:
    """Collects pairs from any number of documents. A symbol that it was not given becomes 0."""

    def __init__(
        self, vectors: WordVectors, token_symbols: Sequence[str], fact_symbols: Sequence[str]
    ) -> None:
        self._vectors = vectors
        self._token_symbols = {symbol: row for row, symbol in enumerate(token_symbols, start=1)}
        self._fact_symbols = {symbol: row for row, symbol in enumerate(fact_symbols, start=1)}
        self._words: dict[str, int] = {}
        self._tokens = [[0] * (2 + len(_symbols(Token(0, 0, ""))))]
        self._parts = array("i")
        self._facts = array("i")
        self._count = 0

    def add(self, analysis: Analysis, descriptions: Iterable[Description]) -> None:
        base = len(self._tokens)
        words = [
            self._words.setdefault(token.text.lower(), len(self._words) + 1)
            for token in analysis.tokens
        ]
        for word, token in zip(words, analysis.tokens, strict=True):
            parent = 0 if token.head is None else words[token.head]
            symbols = (self._token_symbols.get(symbol, 0) for symbol in _symbols(token))
            self._tokens.append([word, parent, *symbols])
        for description in descriptions:
            for part, length in zip(description.parts, PART_LENGTHS, strict=True):
                self._parts.extend([base + index for index in part] + [0] * (length - len(part)))
            self._facts.extend([self._fact_symbols.get(fact, 0) for fact in description.facts])
            self._count += 1

    def inputs(self) -> Inputs:
        """The pairs so far, of which there must be at least one."""
        vectors = torch.from_numpy(self._vectors.lookup(list(self._words)))
        parts, facts = (
            torch.frombuffer(values, dtype=torch.int32).view(self._count, -1).clone()
            for values in (self._parts, self._facts)
        )
        nothing = torch.zeros(1, self._vectors.size)
        return Inputs(torch.cat([nothing, vectors]), torch.tensor(self._tokens), parts, facts)


def _symbols(token: Token) -> tuple[str, ...]:
    return (
        f"word={token.text.lower()}",
        f"shape={token.shape}",
        f"tag={token.tag}",
        f"dependency={token.dependency}",
    )
