"""Small layers that both networks use. Only torch."""

import random
from functools import cache

import torch
from torch import Tensor, nn

_NOISE_SIZE = 1 << 20
_INPUT_SPREAD = 0.5


class Dropout(nn.Module):
    """Cuts its masks from one long one, since drawing each anew takes a fifth of a CPU's step.

    It keeps its own seed, so networks that train side by side do not disturb each other.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self._offsets = random.Random(int(torch.randint(1 << 31, ())))

    def forward(self, values: Tensor) -> Tensor:
        return values * self._mask(values) if self.training and self.rate else values

    def symbols(self, numbers: Tensor) -> Tensor:
        """Turns some symbols into 0, which stands for none."""
        return numbers * (self._mask(numbers) > 0) if self.training else numbers

    def _mask(self, like: Tensor) -> Tensor:
        noise = _noise(self.rate, like.device)
        if like.numel() > _NOISE_SIZE:
            noise = noise.repeat(like.numel() // _NOISE_SIZE + 1)
        start = self._offsets.randrange(_NOISE_SIZE)
        return noise[start : start + like.numel()].view(like.shape)


class VectorInput(nn.Module):
    """Brings any source's vectors to one scale. In training, it hides some wholly or in part."""

    centre: Tensor
    scale: Tensor

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))
        self.part_dropout = Dropout(dropout)
        self.whole_dropout = Dropout(dropout / 4)

    def adapt(self, sample: Tensor) -> None:
        spread = sample.std(dim=0, correction=0)
        self.centre.copy_(sample.mean(dim=0))
        self.scale.copy_(_INPUT_SPREAD / spread.clamp(min=max(float(spread.mean()) / 10, 1e-3)))

    def forward(self, vectors: Tensor) -> Tensor:
        scaled: Tensor = self.part_dropout((vectors.float() - self.centre) * self.scale)
        return scaled * self.whole_dropout.symbols(torch.ones_like(scaled[..., :1]))


class Symbols(nn.Module):
    """The sum of each row's embeddings. Symbol 0 adds nothing."""

    def __init__(self, count: int, size: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(count, size, mode="sum", padding_idx=0)
        # Starting near zero, a symbol that training seldom meets adds little noise.
        nn.init.normal_(self.table.weight, std=0.07)
        self.dropout = Dropout(dropout)

    def forward(self, numbers: Tensor) -> Tensor:
        total: Tensor = self.table(self.dropout.symbols(numbers))
        return total


@cache
def _noise(rate: float, device: torch.device) -> Tensor:
    draws = torch.rand(2 * _NOISE_SIZE, generator=torch.Generator().manual_seed(0))
    return ((draws >= rate) / (1 - rate)).to(device)
