"""A linear-chain CRF over BIOES tags, with one chain for each span type. Only torch.

Between two tokens a span is either open or not, and a tag is a step between those two states.
So each token is a 2 by 2 matrix, and a text is their product, which takes log(n) rounds.
Scores are shaped (tokens, types, tags), and any number of passages may follow each other.
"""

import torch
from torch import Tensor

TAGS = "OSBEI"
_OUTSIDE, _SINGLE, _BEGIN, _END, _INSIDE = range(len(TAGS))
# Finite, because the gradient of a sum of two impossible paths would be undefined.
_IMPOSSIBLE = -1e4


def closed_at(scores: Tensor, last: Tensor) -> Tensor:
    """The scores, normalised, with no span running on past a token that is `last`."""
    opens = torch.tensor([tag in "BI" for tag in TAGS], device=scores.device)
    return scores.float().log_softmax(dim=2).masked_fill(last[:, None, None] & opens, _IMPOSSIBLE)


def loss(scores: Tensor, permitted: Tensor) -> Tensor:
    """How unlikely the taggings are that use only permitted tags."""
    both = torch.cat([scores, scores.masked_fill(~permitted, _IMPOSSIBLE)], dim=1)
    free, bound = _log_totals(both).chunk(2)
    return (free - bound).sum()


def marginals(scores: Tensor) -> Tensor:
    """The probability of each tag, which is the gradient of the log of the total."""
    with torch.enable_grad():
        scores = scores.detach().double().requires_grad_()
        return torch.autograd.grad(_log_totals(scores).sum(), scores)[0]


def likely_spans(tags: Tensor, least: float) -> list[tuple[int, int, int, float]]:
    """Each span's first token, stop, type and exact probability, given the tags' marginals."""
    tags = tags.cpu()
    first, kind = (tags[:, :, _SINGLE] >= least).nonzero(as_tuple=True)
    found = [(first, first + 1, kind, tags[first, kind, _SINGLE])]
    first, kind = (tags[:, :, _BEGIN] >= least).nonzero(as_tuple=True)
    last, still_open = first, tags[first, kind, _BEGIN]
    while len(first):
        last = last + 1
        end, inside = tags[last, kind, _END], tags[last, kind, _INSIDE]
        ending = still_open * end / (end + inside)
        found.append((first, last + 1, kind, ending))
        still_open = still_open - ending
        going = still_open >= least
        first, last, kind, still_open = first[going], last[going], kind[going], still_open[going]
    columns = [torch.cat(column) for column in zip(*found, strict=True)]
    kept = columns[3] >= least
    return list(zip(*(column[kept].tolist() for column in columns), strict=True))


def _log_totals(scores: Tensor) -> Tensor:
    outside, single, begin, end, inside = scores.unbind(2)
    steps = torch.stack([torch.logaddexp(outside, single), begin, end, inside], dim=1)
    # Padded to a power of two with tokens that are outside for certain.
    padding = steps.new_full((2 ** (len(steps) - 1).bit_length() - len(steps), 4, 1), _IMPOSSIBLE)
    padding[:, 0] = 0
    steps = torch.cat([steps, padding.expand(-1, -1, steps.shape[2])]).view(
        -1, 2, 2, steps.shape[2]
    )
    while len(steps) > 1:
        left, right = steps.view(-1, 2, *steps.shape[1:]).unbind(1)
        steps = torch.logaddexp(*(left[:, :, :, None] + right[:, None]).unbind(2))
    return steps[0, 0, 0]
