"""Fine-tunes an encoder together with the networks that read it. Only torch and transformers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from mlcore.encoder.network import Passage, TokenEncoder
from mlcore.errors import UserError
from mlcore.networks.devices import is_out_of_memory, mixed_precision
from mlcore.networks.learning import Course, Optimiser, device_of, shuffled_groups

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """A step learns from `batch_tokens`, in parts of `at_once` passages at most."""

    steps: int
    batch_tokens: int
    at_once: int
    learning_rate: float
    head_learning_rate: float
    masking: float = 0.0
    mask_piece: int | None = None
    seed: int = 0


def tune(
    encoder: TokenEncoder,
    courses: Sequence[tuple[Course, float]],
    passages: Sequence[Passage],
    plan: Plan,
    advance: Callable[[float], None],
) -> int:
    """Returns how many passages at once there was memory for.

    Each course has a weight. The passages' `tokens` are rows in the courses' tables.
    """
    # Few words of a vocabulary occur in the gold, and moving only those would part them from
    # their kin. The encoder's own dropout stays off: masking does its job at less cost.
    encoder.transformer.get_input_embeddings().requires_grad_(False)
    heads = [(course.network.train(), plan.head_learning_rate) for course, _ in courses]
    optimiser = Optimiser([(encoder, plan.learning_rate), *heads], plan.steps)
    groups = shuffled_groups([len(one.tokens) for one in passages], plan.batch_tokens, plan.seed)
    generator = torch.Generator().manual_seed(plan.seed)
    at_once = plan.at_once
    for step in range(plan.steps):
        batch = [_masked(passages[index], plan, generator) for index in next(groups)]
        batch.sort(key=lambda passage: len(passage.pieces))
        while not _add_gradients(encoder, courses, batch, at_once, optimiser, plan):
            optimiser.forget()
            torch.cuda.empty_cache()
            if not (at_once := min(at_once, len(batch)) // 2):
                raise UserError(
                    "There is too little memory to fine-tune this encoder, even on one passage "
                    "at a time. Choose a smaller encoder, or the quick preset."
                )
            logger.warning("Out of memory. Going on with %d passages at once.", at_once)
        optimiser.step()
        advance(step / plan.steps)
    for network, _ in heads:
        network.eval()
    return at_once


def _add_gradients(
    encoder: TokenEncoder,
    courses: Sequence[tuple[Course, float]],
    batch: Sequence[Passage],
    at_once: int,
    optimiser: Optimiser,
    plan: Plan,
) -> bool:
    """False if memory ran out. Returning lets go of the tensors that the error holds."""
    try:
        for start in range(0, len(batch), at_once):
            part = batch[start : start + at_once]
            optimiser.add(_loss(encoder, courses, part) / plan.batch_tokens)
    except (RuntimeError, MemoryError) as error:
        if is_out_of_memory(error):
            return False
        raise
    return True


def _loss(
    encoder: TokenEncoder, courses: Sequence[tuple[Course, float]], passages: Sequence[Passage]
) -> Tensor:
    rows = torch.cat([torch.arange(one.tokens.start, one.tokens.stop) for one in passages])
    ranked, order = rows.sort()
    with mixed_precision(device_of(encoder)):
        vectors: Tensor = encoder(passages)
        # A sentence may run on into a passage that is not here. Those tokens read as average.
        table = torch.cat([vectors, vectors.detach().mean(dim=0, keepdim=True)])

        def lookup(wanted: Tensor) -> Tensor:
            places = torch.searchsorted(ranked, wanted.contiguous()).clamp(max=len(rows) - 1)
            found = torch.where(ranked[places] == wanted, order[places], len(rows))
            return torch.nn.functional.embedding(found.to(table.device), table)

        losses = [weight * course.loss_among(rows, lookup) for course, weight in courses]
    return torch.stack(losses).sum()


def _masked(passage: Passage, plan: Plan, generator: torch.Generator) -> Passage:
    if plan.mask_piece is None:
        return passage
    hidden = torch.rand(len(passage.pieces), generator=generator) < plan.masking
    pieces = passage.pieces.masked_fill(hidden & (passage.owners > 0), plan.mask_piece)
    return replace(passage, pieces=pieces)
