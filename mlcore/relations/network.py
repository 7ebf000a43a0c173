"""Texterra's sCNN: a separate CNN for each part of the path between two spans. Only torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from mlcore.layers import Dropout, Symbols, VectorInput
from mlcore.learning import Lookup, device_of

# The class of a pair that is not linked.
UNLINKED = 0

_PREDICTION_BATCH = 512
_IMPOSSIBLE = -1e4
# A class with fewer examples than this gets no more weight for it.
_RAREST = 5


@dataclass(frozen=True, slots=True)
class Shape:
    vector_size: int
    token_symbols: int
    fact_symbols: int
    labels: int
    part_lengths: Sequence[int]
    token_size: int
    filters: Sequence[tuple[int, int]]
    hidden_size: int
    parents: bool
    input_dropout: float
    dropout: float


@dataclass(frozen=True, slots=True)
class Inputs:
    """Pairs that index a shared table, so that a token is stored once however many pairs use it.

    A row of `tokens` holds the row of the token's parent, and then its symbols. A row of `parts`
    holds the tokens of all the pair's parts, end to end. A row of `facts` holds symbols of the
    whole pair. Token 0 and symbol 0 stand for nothing.
    """

    tokens: Tensor
    parts: Tensor
    facts: Tensor

    def __len__(self) -> int:
        return len(self.parts)

    def pairs(self, rows: Tensor | slice) -> "Inputs":
        return Inputs(self.tokens, self.parts[rows], self.facts[rows])


class SeparateCNN(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.part_lengths = list(shape.part_lengths)
        self.parents = shape.parents
        self.input = VectorInput(shape.vector_size, shape.input_dropout)
        self.vectors = nn.Linear((1 + shape.parents) * shape.vector_size, shape.token_size)
        self.symbols = Symbols(shape.token_symbols, shape.token_size, shape.dropout / 2)
        self.facts = Symbols(shape.fact_symbols, shape.hidden_size, shape.dropout / 4)
        self.token_dropout = Dropout(shape.dropout / 4)
        self.parts = nn.ModuleList(_PartCNN(shape) for _ in shape.part_lengths)
        pooled_size = len(shape.part_lengths) * sum(count for _, count in shape.filters)
        self.dropout = Dropout(shape.dropout)
        self.hidden = nn.Linear(pooled_size, shape.hidden_size)
        self.output = nn.Linear(shape.hidden_size, shape.labels)

    def forward(self, inputs: Inputs, vectors: Lookup) -> Tensor:
        """The inputs stay on the CPU. Only the rows that are used go to the device."""
        device = device_of(self)
        used, places = torch.unique(inputs.parts.long(), return_inverse=True)
        tokens = inputs.tokens[used]
        rows = torch.stack([used, tokens[:, 0].long()], dim=1) if self.parents else used
        encoded = self.vectors(self.input(vectors(rows)).flatten(1))
        encoded = self.token_dropout(encoded + self.symbols(tokens[:, 1:].to(device)))
        encoded = encoded * (used > 0).to(device)[:, None]
        sequences = nn.functional.embedding(places.to(device), encoded).split(self.part_lengths, 1)  # type: ignore[no-untyped-call]
        pooled = [part(sequence) for part, sequence in zip(self.parts, sequences, strict=True)]
        hidden = self.hidden(self.dropout(torch.cat(pooled, dim=1)))
        scores: Tensor = self.output((hidden + self.facts(inputs.facts.to(device))).relu())
        return scores.float()


class _PartCNN(nn.Module):
    """Convolutions as matrix products, which on so few tokens are quicker than `nn.Conv1d`."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heights = [height for height, _ in shape.filters]
        self.filters = nn.ModuleList(
            nn.Linear(height * shape.token_size, count) for height, count in shape.filters
        )

    def forward(self, sequence: Tensor) -> Tensor:
        peaks, length = [], sequence.shape[1]
        for height, filters in zip(self.heights, self.filters, strict=True):
            padded = nn.functional.pad(sequence, (0, 0, height // 2, height // 2))
            windows = torch.cat([padded[:, at : at + length] for at in range(height)], dim=2)
            peaks.append(filters(windows).max(dim=1).values)
        return torch.cat(peaks, dim=1).relu()


@dataclass
class PairCourse:
    """For each pair and class: whether the pair could have it, and whether the gold permits it.

    Where the gold permits several classes, any mixture of them costs nothing. Most pairs are not
    linked, so each epoch has only `negatives` of them for each that is.
    """

    network: SeparateCNN
    inputs: Inputs
    possible: Tensor
    permitted: Tensor
    tokens: int
    negatives: int
    smoothing: float
    seed: int
    epoch_size: int = field(init=False)

    def __post_init__(self) -> None:
        self._generator = torch.Generator().manual_seed(self.seed)
        self._linked = ~self.permitted[:, UNLINKED]
        linked, unlinked = int(self._linked.sum()), int((~self._linked).sum())
        self._kept_share = min(self.negatives * max(linked, 1) / max(unlinked, 1), 1.0)
        self.epoch_size = max(linked + round(unlinked * self._kept_share), 1)
        # Rare types weigh more, by the inverse square root of their count.
        classes = self.permitted.int().argmax(dim=1)
        weights = classes.bincount(minlength=1).clamp(min=_RAREST).pow(-0.5)[classes]
        self._weights = torch.where(self._linked, weights / weights[self._linked].mean(), 1.0)

    def batches(self, size: int) -> Iterator[Tensor]:
        while True:
            pairs = self._thinned(torch.randperm(len(self.inputs), generator=self._generator))
            yield from pairs.tensor_split(max(len(pairs) // size, 1)) if len(pairs) else ()

    def loss_on(self, pairs: Tensor, vectors: Lookup) -> Tensor:
        scores = self.network(self.inputs.pairs(pairs), vectors)
        possible, permitted, weights = (
            table[pairs].to(scores.device)
            for table in (self.possible, self.permitted, self._weights)
        )
        odds = scores.masked_fill(~possible, _IMPOSSIBLE).log_softmax(dim=1)
        right = odds.masked_fill(~permitted, _IMPOSSIBLE).logsumexp(dim=1)
        spread: Tensor = (odds * possible).sum(dim=1) / possible.sum(dim=1)
        return -torch.sum(weights * right + self.smoothing * spread)

    def loss_among(self, rows: Tensor, vectors: Lookup) -> Tensor:
        pairs = self._thinned(torch.isin(self.inputs.parts[:, 0], rows.int()).nonzero()[:, 0])
        if not len(pairs):
            return torch.zeros((), device=device_of(self.network))
        return self.loss_on(pairs, vectors) * self.tokens / self.epoch_size

    def _thinned(self, pairs: Tensor) -> Tensor:
        kept = torch.rand(len(pairs), generator=self._generator) < self._kept_share
        return pairs[kept | self._linked[pairs]]


@torch.no_grad()
def probabilities(
    network: SeparateCNN, inputs: Inputs, vectors: Tensor, possible: Tensor
) -> Tensor:
    """Each pair's distribution over the classes that it could have, on the CPU."""
    device = device_of(network)
    batches = (
        inputs.pairs(slice(start, start + _PREDICTION_BATCH))
        for start in range(0, len(inputs), _PREDICTION_BATCH)
    )
    scores = [network(batch, lambda rows: vectors[rows].to(device)).cpu() for batch in batches]
    return torch.cat(scores).masked_fill(~possible, _IMPOSSIBLE).softmax(dim=1)
