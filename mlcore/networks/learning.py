"""What training any of the networks involves: seeds, the optimiser and weights. Only torch."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import safetensors.torch
import torch
from torch import Tensor, nn

from mlcore.networks import losses
from mlcore.networks.devices import mixed_precision

Lookup = Callable[[Tensor], Tensor]
"""Gives the vectors of tokens, by their rows on a shelf."""

_WARM_UP = 0.05
_seeding = threading.Lock()


class Course(Protocol):
    """A network, and the gold that it can learn from."""

    @property
    def network(self) -> nn.Module: ...

    def loss_among(self, rows: Tensor, vectors: Lookup) -> Tensor:
        """The loss on all that these tokens hold. For a typical token it is about 1 at first."""
        ...


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For building a network, which draws on a generator that all threads share."""
    with _seeding, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


class Optimiser:
    """AdamW, with a rate that rises briefly and falls to nothing, in mixed precision on a GPU."""

    def __init__(
        self, rates: Sequence[tuple[nn.Module, float]], steps: int, decay: float = 0.0
    ) -> None:
        groups = [[p for p in module.parameters() if p.requires_grad] for module, _ in rates]
        self._parameters = [parameter for group in groups for parameter in group]
        self._optimiser = torch.optim.AdamW(
            [
                {"params": group, "lr": rate, "weight_decay": decay / rate / steps}
                for group, (_, rate) in zip(groups, rates, strict=True)
            ],
            fused=True,
        )
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
        )
        device = self._parameters[0].device
        narrow = mixed_precision(device).fast_dtype == torch.float16
        self._scaler = torch.amp.GradScaler(device.type, enabled=narrow)
        self._steps = steps
        self._add_point = losses.new_curve()
        # Kept as tensors until a point is due, since reading one waits for a GPU.
        self._step_loss: Tensor | float = 0.0
        self._point_losses: list[Tensor | float] = []

    def add(self, loss: Tensor) -> None:
        torch.autograd.backward(self._scaler.scale(loss))
        self._step_loss = self._step_loss + loss.detach()

    def forget(self) -> None:
        self._optimiser.zero_grad()
        self._step_loss = 0.0

    def step(self) -> None:
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._schedule.step()
        self._record()
        self.forget()

    def _record(self) -> None:
        self._point_losses.append(self._step_loss)
        if self._schedule.last_epoch * losses.POINTS % self._steps < losses.POINTS:
            if math.isfinite(mean := float(sum(self._point_losses)) / len(self._point_losses)):
                self._add_point(mean)
            self._point_losses = []


def fit(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    batches: Iterator[Tensor],
    *,
    steps: int,
    learning_rate: float,
    decay: float,
    advance: Callable[[float], None],
) -> None:
    """Train a small network on whichever device it is on."""
    device = device_of(network)
    optimiser = Optimiser([(network, learning_rate)], steps, decay)
    network.train()
    for step in range(steps):
        # On a CPU, casting would cost these small layers more than it saves.
        with mixed_precision(device, wanted=device.type == "cuda"):
            loss = loss_of(next(batches))
        optimiser.add(loss)
        optimiser.step()
        advance(step / steps)
    network.eval()


def shuffled_groups(sizes: Sequence[int], total: int, seed: int) -> Iterator[list[int]]:
    """Endless groups of indexes, epoch by epoch, whose sizes add up to about `total`."""
    generator = torch.Generator().manual_seed(seed)
    while True:
        yield from grouped(torch.randperm(len(sizes), generator=generator).tolist(), sizes, total)


def grouped(order: Iterable[int], sizes: Sequence[int], total: int) -> Iterator[list[int]]:
    group: list[int] = []
    filled = 0
    for index in order:
        if group and filled + sizes[index] / 2 > total:
            yield group
            group, filled = [], 0
        group.append(index)
        filled += sizes[index]
    if group:
        yield group


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def saved_weights(network: nn.Module) -> bytes:
    return safetensors.torch.save({name: t.cpu() for name, t in network.state_dict().items()})


def load_weights(network: nn.Module, saved: bytes, device: torch.device) -> None:
    network.load_state_dict(safetensors.torch.load(saved))
    network.to(device).eval()
