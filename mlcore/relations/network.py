"""Classifies a pair of spans by reading each part of its description apart. Only torch.

With CNNs over the parts of the dependency path, this is Texterra's sCNN.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from mlcore.networks.layers import Dropout, Symbols, VectorInput
from mlcore.networks.learning import Lookup, device_of
from mlcore.relations.readers import BiLstm, Convolutions

# The class of a pair that is not linked.
UNLINKED = 0

_PREDICTION_BATCH = 512
_IMPOSSIBLE = -1e4
# A class with fewer examples than this gets no more weight for it.
_RAREST = 5
_LABEL_SIZE = 32
_FLAGS = (1, 2, 4)
# At 1, a flag would be lost among the hundreds of numbers in a vector.
_FLAG_SIZE = 6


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
    lstm_size: int = 0
    attention_size: int = 0
    context_attention: bool = False


@dataclass(frozen=True, slots=True)
class Inputs:
    """Pairs that index a shared table, so that a token is stored once however many pairs use it.

    A row of `tokens` holds the row of the token's parent, and then its symbols. A row of `parts`
    holds the tokens of all the pair's parts, end to end. A row of `facts` holds symbols of the
    whole pair. `flags` may say, as bits, what each token in `parts` is to its pair.
    Token 0 and symbol 0 stand for nothing.
    """

    tokens: Tensor
    parts: Tensor
    facts: Tensor
    flags: Tensor | None = None

    def __len__(self) -> int:
        return len(self.parts)

    def pairs(self, rows: Tensor | slice) -> "Inputs":
        flags = None if self.flags is None else self.flags[rows]
        return Inputs(self.tokens, self.parts[rows], self.facts[rows], flags)


class PairNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.part_lengths = list(shape.part_lengths)
        self.parents = shape.parents
        self.input = VectorInput(shape.vector_size, shape.input_dropout)
        vector_size = (1 + shape.parents) * shape.vector_size
        self.vectors = nn.Linear(vector_size, shape.token_size) if shape.token_size else None
        symbol_size = shape.token_size or _LABEL_SIZE
        self.symbols = Symbols(shape.token_symbols, symbol_size, shape.dropout / 2)
        self.facts = Symbols(shape.fact_symbols, shape.hidden_size, shape.dropout / 4)
        self.token_dropout = Dropout(shape.dropout / 4)
        token_size = shape.token_size or vector_size + symbol_size + len(_FLAGS)
        readers = [_reader(shape, token_size) for _ in shape.part_lengths]
        self.parts = nn.ModuleList(readers)
        self.dropout = Dropout(shape.dropout)
        self.hidden = nn.Linear(sum(reader.size for reader in readers), shape.hidden_size)
        self.output = nn.Linear(shape.hidden_size, shape.labels)

    def forward(self, inputs: Inputs, vectors: Lookup) -> Tensor:
        """The inputs stay on the CPU. Only the rows that are used go to the device."""
        device = device_of(self)
        used, places = torch.unique(inputs.parts.long(), return_inverse=True)
        tokens = inputs.tokens[used]
        rows = torch.stack([used, tokens[:, 0].long()], dim=1) if self.parents else used
        own, symbols = self.input(vectors(rows)).flatten(1), self.symbols(tokens[:, 1:].to(device))
        encoded = self.vectors(own) + symbols if self.vectors else torch.cat([own, symbols], dim=1)
        encoded = self.token_dropout(encoded) * (used > 0).to(device)[:, None]
        whole = nn.functional.embedding(places.to(device), encoded)
        if inputs.flags is not None:
            bits = (inputs.flags[:, :, None] & torch.tensor(_FLAGS)) > 0
            whole = torch.cat([whole, bits.to(whole) * _FLAG_SIZE], dim=2)
        sequences = torch.split(whole, self.part_lengths, dim=1)
        presences = torch.split((inputs.parts > 0).to(device), self.part_lengths, dim=1)
        pooled = [read(*one) for read, *one in zip(self.parts, sequences, presences, strict=True)]
        hidden = self.hidden(self.dropout(torch.cat(pooled, dim=1)))
        scores: Tensor = self.output((hidden + self.facts(inputs.facts.to(device))).relu())
        return scores.float()


def _reader(shape: Shape, token_size: int) -> Convolutions | BiLstm:
    if shape.lstm_size:
        return BiLstm(token_size, shape.lstm_size, shape.attention_size, shape.context_attention)
    return Convolutions(token_size, shape.filters)


@dataclass
class PairCourse:
    """For each pair and class: whether the pair could have it, and whether the gold permits it.

    Where the gold permits several classes, any mixture of them costs nothing. Most pairs are not
    linked, so each epoch has only `negatives` of them for each that is.
    """

    network: PairNetwork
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
    network: PairNetwork, inputs: Inputs, vectors: Tensor, possible: Tensor
) -> Tensor:
    """Each pair's distribution over the classes that it could have, on the CPU."""
    device = device_of(network)
    batches = (
        inputs.pairs(slice(start, start + _PREDICTION_BATCH))
        for start in range(0, len(inputs), _PREDICTION_BATCH)
    )
    scores = [network(batch, lambda rows: vectors[rows].to(device)).cpu() for batch in batches]
    return torch.cat(scores).masked_fill(~possible, _IMPOSSIBLE).softmax(dim=1)
