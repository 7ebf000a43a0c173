"""Texterra's sCNN: a separate CNN for each part of the path between two spans. Only torch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor, nn

from mlcore.devices import one_thread

_PREDICTION_BATCH = 512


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
    dropout: float


@dataclass(frozen=True, slots=True)
class Inputs:
    """Pairs that index shared tables, so that a token is stored once however many pairs use it.

    A row of `tokens` holds the rows in `vectors` of the token and of its parent, and then its
    symbols. A row of `parts` holds the tokens of all the pair's parts, end to end. A row of
    `facts` holds symbols of another table. Row 0 of every table stands for nothing.
    """

    vectors: Tensor
    tokens: Tensor
    parts: Tensor
    facts: Tensor

    def __len__(self) -> int:
        return len(self.parts)

    def to(self, device: torch.device) -> "Inputs":
        tensors = self.vectors, self.tokens, self.parts, self.facts
        return Inputs(*(tensor.to(device) for tensor in tensors))

    def pairs(self, rows: Tensor | slice) -> "Inputs":
        return Inputs(self.vectors, self.tokens, self.parts[rows], self.facts[rows])


@dataclass(frozen=True, slots=True)
class Targets:
    """For each pair and label: whether the pair could have it, and whether the gold permits it.

    Where the gold is partial it permits several labels, and any mixture of them costs nothing.
    """

    possible: Tensor
    permitted: Tensor


class SeparateCNN(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.part_lengths = list(shape.part_lengths)
        self.vectors = nn.Linear(2 * shape.vector_size, shape.token_size, bias=False)
        self.symbols = _small_embedding(shape.token_symbols, shape.token_size)
        self.facts = _small_embedding(shape.fact_symbols, shape.hidden_size)
        self.parts = nn.ModuleList(_PartCNN(shape) for _ in shape.part_lengths)
        pooled_size = len(shape.part_lengths) * sum(count for _, count in shape.filters)
        self.hidden = nn.Linear(pooled_size, shape.hidden_size)
        self.output = nn.Linear(shape.hidden_size, shape.labels)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, inputs: Inputs) -> Tensor:
        used, places = torch.unique(inputs.parts, return_inverse=True)
        tokens = inputs.tokens[used]
        encoded = self.vectors(inputs.vectors[tokens[:, :2]].flatten(1))
        encoded = self.dropout(encoded + self.symbols(tokens[:, 2:]).sum(1))
        sequences = torch.split(nn.functional.embedding(places, encoded), self.part_lengths, dim=1)
        pooled = [part(sequence) for part, sequence in zip(self.parts, sequences, strict=True)]
        hidden = self.hidden(self.dropout(torch.cat(pooled, dim=1)))
        scores: Tensor = self.output((hidden + self.facts(inputs.facts).sum(1)).relu())
        return scores


class _PartCNN(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(shape.token_size, count, height, padding=height // 2)
            for height, count in shape.filters
        )

    def forward(self, sequence: Tensor) -> Tensor:
        channels = sequence.transpose(1, 2)
        peaks = [convolution(channels).max(dim=2).values for convolution in self.convolutions]
        return torch.cat(peaks, dim=1).relu()


def _small_embedding(count: int, size: int) -> nn.Embedding:
    # Starting near zero, a symbol that training seldom meets adds little noise.
    weights = torch.randn(count, size) * 0.1
    weights[0] = 0
    return nn.Embedding(count, size, padding_idx=0, _weight=weights)


@one_thread()
def fit(
    network: SeparateCNN,
    inputs: Inputs,
    targets: Targets,
    *,
    steps: int,
    batch_size: int,
    learning_rate: float,
    advance: Callable[[float], None],
) -> None:
    """Train on whichever device the network is on."""
    device = network.output.weight.device
    inputs = inputs.to(device)
    possible, permitted = targets.possible.to(device), targets.permitted.to(device)
    optimiser = torch.optim.AdamW(network.parameters(), lr=learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, total_iters=steps)
    network.train()
    for step, rows in enumerate(islice(_shuffled_batches(len(inputs), batch_size), steps)):
        rows = rows.to(device)
        scores = network(inputs.pairs(rows))
        losses = _log_total(scores, possible[rows]) - _log_total(scores, permitted[rows])
        optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        optimiser.step()
        schedule.step()
        advance(step / steps)


@one_thread()
@torch.inference_mode()
def probabilities(network: SeparateCNN, inputs: Inputs, possible: Tensor) -> Tensor:
    """Each pair's distribution over the labels that it could have, on the CPU."""
    inputs = inputs.to(network.output.weight.device)
    network.eval()
    scores = [
        network(inputs.pairs(slice(start, start + _PREDICTION_BATCH))).cpu()
        for start in range(0, len(inputs), _PREDICTION_BATCH)
    ]
    return torch.cat(scores).masked_fill(~possible, -math.inf).softmax(dim=1)


def _log_total(scores: Tensor, chosen: Tensor) -> Tensor:
    return scores.masked_fill(~chosen, -math.inf).logsumexp(dim=1)


def _shuffled_batches(count: int, batch_size: int) -> Iterator[Tensor]:
    while True:
        yield from torch.randperm(count).tensor_split(max(count // batch_size, 1))
