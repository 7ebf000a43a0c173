"""The network that scores the CRF's tags from token vectors, and its lessons. Only torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mlcore.networks.layers import Dropout, Symbols, VectorInput
from mlcore.networks.learning import Lookup, device_of, shuffled_groups
from mlcore.spans import chains

_SYMBOL_DROPOUT = 0.35
# Most of a tag's score is shared among the types or among the tags, which is quicker to learn.
_OWN_SHARE = 0.3
_OUTSIDE_HEAD_START = 3.0


@dataclass(frozen=True, slots=True)
class Shape:
    vector_size: int
    symbols: int
    types: int
    hints: int
    hidden_size: int
    dilations: Sequence[int]
    input_dropout: float
    dropout: float


class TagScorer(nn.Module):
    """Reads any number of blocks, end to end. `last` marks the token that ends each."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        size, tags = shape.hidden_size, len(chains.TAGS)
        self.input = VectorInput(shape.vector_size, shape.input_dropout)
        self.vectors = nn.Linear(shape.vector_size, size)
        self.symbols = Symbols(shape.symbols, size, _SYMBOL_DROPOUT)
        self.layers = nn.ModuleList(_Convolution(shape, reach) for reach in shape.dilations)
        self.dropout = Dropout(shape.dropout)
        self.outputs = [shape.types * tags, tags, shape.types]
        self.output = nn.Linear(size, sum(self.outputs))
        self.hints = nn.Linear(size, shape.hints)

    def forward(self, vectors: Tensor, symbols: Tensor, last: Tensor) -> tuple[Tensor, Tensor]:
        """The chains' scores, and the states that they came from."""
        blocks = last.cumsum(dim=0) - last.long()
        states = self.vectors(self.input(vectors)) + self.symbols(symbols)
        for layer in self.layers:
            states = layer(states, blocks)
        states = self.dropout(states)
        own, by_tag, by_type = self.output(states).float().split(self.outputs, dim=1)
        scores = own.unflatten(1, (-1, len(chains.TAGS))) * _OWN_SHARE + by_tag[:, None]
        # The first tag is "outside", and each of the others is evidence for the type.
        lead = (_OUTSIDE_HEAD_START - by_type)[:, :, None]
        scores = scores + nn.functional.pad(lead, (0, len(chains.TAGS) - 1))
        return chains.closed_at(scores, last), states


class _Convolution(nn.Module):
    """Three tokens wide, and blind past its block, so that a batch's other texts play no part."""

    def __init__(self, shape: Shape, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(shape.hidden_size)
        self.dropout = Dropout(shape.dropout)
        self.linear = nn.Linear(3 * shape.hidden_size, shape.hidden_size)

    def forward(self, states: Tensor, blocks: Tensor) -> Tensor:
        reach, own = self.reach, self.dropout(self.norm(states))
        padded = nn.functional.pad(own, (0, 0, reach, reach))
        neighbours = nn.functional.pad(blocks, (reach, reach), value=-1)
        before = padded[: -2 * reach] * (neighbours[: -2 * reach] == blocks)[:, None]
        after = padded[2 * reach :] * (neighbours[2 * reach :] == blocks)[:, None]
        return states + nn.functional.gelu(self.linear(torch.cat([before, own, after], dim=1)))


@dataclass(frozen=True, slots=True)
class SpanCourse:
    """Tables with a row for each token on a shelf, and the blocks of rows to learn from.

    `tags` has a tag's number for each type, or -1 where the gold is silent. `hints` are labels
    from the parser, which the network learns to guess so that predicting needs no parser.
    """

    network: TagScorer
    blocks: Sequence[range]
    symbols: Tensor
    tags: Tensor
    hints: Tensor
    last: Tensor
    hint_weight: float

    def batches(self, tokens: int, seed: int) -> Iterator[Tensor]:
        for group in shuffled_groups([len(block) for block in self.blocks], tokens, seed):
            yield torch.tensor([row for index in group for row in self.blocks[index]])

    def loss_among(self, rows: Tensor, vectors: Lookup) -> Tensor:
        device = device_of(self.network)
        last = self.last[rows] | (rows.roll(-1) != rows + 1)
        scores, states = self.network(vectors(rows), self.symbols[rows].to(device), last.to(device))
        tags = self.tags[rows].to(device)[:, :, None]
        loss = chains.loss(scores, (tags < 0) | (tags == torch.arange(scores.shape[2]).to(device)))
        guesses = self.network.hints(states).float().log_softmax(dim=1)
        hinted = guesses.gather(1, self.hints[rows].to(device, torch.long)).mean(dim=1).sum()
        return torch.sub(loss, hinted, alpha=self.hint_weight)


@torch.no_grad()
def tag_probabilities(network: TagScorer, vectors: Tensor, symbols: Tensor, last: Tensor) -> Tensor:
    device = device_of(network)
    scores, _ = network(vectors.to(device), symbols.to(device), last.to(device))
    return chains.marginals(scores.cpu())
