"""Turns described pairs into the network's tensors."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor

from mlcore.recipes.settings import RelationRecipe
from mlcore.relations.labels import Example, Question
from mlcore.relations.network import Inputs
from mlcore.relations.pairs import PART_LENGTHS, Pairs


class SymbolRows:
    """Rows of symbols, kept as numbers until it is known which symbols earn an embedding."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._values = array("i")

    def add(self, symbols: Iterable[str]) -> None:
        self._values.extend(map(self._numbers.__getitem__, symbols))

    def common(self, most: int, least_uses: int) -> list[str]:
        uses = np.bincount(np.asarray(self._values), minlength=len(self._numbers))
        ranked = sorted(self._numbers, key=lambda symbol: -uses[self._numbers[symbol]])
        return [symbol for symbol in ranked[:most] if uses[self._numbers[symbol]] >= least_uses]

    def table(self, known: dict[str, int], rows: int) -> Tensor:
        """A symbol that is not known becomes 0."""
        numbers = np.array([known.get(symbol, 0) for symbol in self._numbers], dtype=np.int32)
        return torch.from_numpy(numbers[np.asarray(self._values)]).view(rows, -1)


class PairTables:
    """Collects pairs from any number of documents, whose tokens are rows of one table."""

    def __init__(self, recipe: RelationRecipe) -> None:
        self._input = recipe.input
        self._flags = array("i")
        self.token_symbols = SymbolRows()
        self.facts = SymbolRows()
        self.size = 0
        self._rows = array("i")
        self._parents = array("i")
        self._parts = array("i")

    @property
    def has_tokens(self) -> bool:
        return bool(self._rows)

    def add(self, pairs: Pairs, first_row: int, chosen: Sequence[Example | Question]) -> None:
        descriptions = [pairs.describe(one.source, one.target, self._input) for one in chosen]
        used = {index for one in descriptions for part in one.parts for index in part}
        for index in sorted(used):
            head = pairs.analysis.tokens[index].head
            self._rows.append(first_row + index)
            self._parents.append(0 if head is None else first_row + head)
            self.token_symbols.add(pairs.token_symbols(index, self._input))
        lengths = PART_LENGTHS[self._input]
        for description in descriptions:
            for part, length in zip(description.parts, lengths, strict=True):
                self._parts.extend([first_row + i for i in part] + [0] * (length - len(part)))
            for flags, length in zip(description.flags, lengths, strict=False):
                self._flags.extend([*flags] + [0] * (length - len(flags)))
            self.facts.add(description.facts)
        self.size += len(descriptions)

    def inputs(self, token_symbols: dict[str, int], facts: dict[str, int]) -> Inputs:
        """There must be at least one token."""
        rows, parents, parts, flags = (
            torch.from_numpy(np.array(values, dtype=np.int32))
            for values in (self._rows, self._parents, self._parts, self._flags)
        )
        symbols = self.token_symbols.table(token_symbols, len(rows))
        tokens = symbols.new_zeros(int(rows.max()) + 1, 1 + symbols.shape[1])
        tokens[rows] = torch.cat([parents[:, None], symbols], dim=1)
        return Inputs(
            tokens,
            parts.view(self.size, -1),
            self.facts.table(facts, self.size),
            flags.view(self.size, -1) if len(flags) else None,
        )
