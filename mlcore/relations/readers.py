"""Networks that turn a sequence of token vectors into one vector. Only torch.

They follow Sysoev and Mayorov 2018, section 3.3. `present` is false for padding, which comes last.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_CONTEXT = 2
_NEVER = -1e4


class Convolutions(nn.Module):
    """As matrix products, which on so few tokens are quicker than `nn.Conv1d`."""

    def __init__(self, token_size: int, filters: Sequence[tuple[int, int]]) -> None:
        super().__init__()
        self.size = sum(count for _, count in filters)
        self.heights = [height for height, _ in filters]
        self.filters = nn.ModuleList(
            nn.Linear(height * token_size, count) for height, count in filters
        )

    def forward(self, sequence: Tensor, present: Tensor) -> Tensor:
        peaks, length = [], sequence.shape[1]
        for height, filters in zip(self.heights, self.filters, strict=True):
            padded = nn.functional.pad(sequence, (0, 0, height // 2, height // 2))
            windows = torch.cat([padded[:, at : at + length] for at in range(height)], dim=2)
            peaks.append(filters(windows).max(dim=1).values)
        return torch.cat(peaks, dim=1).relu()


class BiLstm(nn.Module):
    """Gives its last outputs, its last cell states, and attention over all its outputs."""

    def __init__(self, token_size: int, size: int, attention_size: int, context: bool) -> None:
        super().__init__()
        self.size = 6 * size
        self.context = _attention(token_size, attention_size) if context else None
        self.lstm = nn.LSTM(token_size, size, batch_first=True, bidirectional=True)
        self.attention = _attention(2 * size, attention_size)

    def forward(self, sequence: Tensor, present: Tensor) -> Tensor:
        if self.context:
            sequence = _in_context(sequence, self.context(sequence)[:, :, 0], present)
        lengths = present.sum(dim=1).clamp(min=1).cpu()
        packed = nn.utils.rnn.pack_padded_sequence(sequence, lengths, True, enforce_sorted=False)
        outputs, finals = self.lstm(packed)
        # Scoring the packed outputs spends nothing on padding.
        scores = outputs._replace(data=self.attention(outputs.data))
        weights = nn.utils.rnn.pad_packed_sequence(scores, True, _NEVER)[0].softmax(dim=1)
        attended = (nn.utils.rnn.pad_packed_sequence(outputs, True)[0] * weights).sum(dim=1)
        return torch.cat([*finals[0], *finals[1], attended], dim=1)


def _attention(token_size: int, size: int) -> nn.Module:
    return nn.Sequential(nn.Linear(token_size, size), nn.Tanh(), nn.Linear(size, 1, bias=False))


def _in_context(sequence: Tensor, scores: Tensor, present: Tensor) -> Tensor:
    """Each token as a weighted mean of itself and its nearest neighbours."""
    places = torch.arange(sequence.shape[1], device=sequence.device)
    visible = ((places[:, None] - places).abs() <= _CONTEXT) & present[:, None]
    return torch.where(visible, scores[:, None], _NEVER).softmax(dim=2) @ sequence
