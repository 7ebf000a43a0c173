"""Analysed documents with a vector for each token, which spans and relations both read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Protocol, Self

import torch
from torch import Tensor

from mlcore.analysis.tokens import Analysis


@dataclass(frozen=True, slots=True)
class Reading:
    analysis: Analysis
    vectors: Tensor


class Reader(Protocol):
    """A source of token vectors. They are half-precision tensors on the CPU."""

    @property
    def size(self) -> int: ...

    def read(self, analyses: Iterable[Analysis]) -> Iterator[Reading]: ...

    def to_files(self) -> dict[str, bytes]: ...


@dataclass(frozen=True, slots=True)
class Shelf:
    """Documents whose tokens are rows of one table. Row 0 stands for no token."""

    analyses: Sequence[Analysis]
    first_rows: Sequence[int]
    vectors: Tensor

    @classmethod
    def of(cls, analyses: Sequence[Analysis], readings: Iterable[Reading], size: int) -> Self:
        *first_rows, rows = accumulate((len(one.tokens) for one in analyses), initial=1)
        vectors = torch.zeros(rows, size, dtype=torch.float16)
        for first, reading in zip(first_rows, readings, strict=True):
            vectors.numpy()[first : first + len(reading.vectors)] = reading.vectors.numpy()
        return cls(analyses, first_rows, vectors)

    def __iter__(self) -> Iterator[tuple[int, Analysis]]:
        return zip(self.first_rows, self.analyses, strict=True)

    def readings(self) -> list[Reading]:
        return [Reading(one, self.vectors[first : first + len(one.tokens)]) for first, one in self]

    def only(self, wanted: Sequence[bool]) -> "Shelf":
        """Some of the documents, in the same table."""
        kept = [index for index, is_wanted in enumerate(wanted) if is_wanted]
        return Shelf(
            [self.analyses[i] for i in kept], [self.first_rows[i] for i in kept], self.vectors
        )

    def sample(self, most: int = 20_000) -> Tensor:
        """The vectors of evenly spaced tokens of these documents."""
        rows = torch.cat([torch.arange(first, first + len(one.tokens)) for first, one in self])
        return self.vectors[rows[:: len(rows) // most + 1]].float()
