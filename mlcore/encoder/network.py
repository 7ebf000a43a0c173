"""A transformer's lower layers, giving one vector for each token. Only torch and transformers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, PreTrainedModel

from mlcore.encoder import CONFIG_NAME, WEIGHTS_NAME


@dataclass(frozen=True, slots=True)
class Passage:
    """Tokens that the encoder reads together, as word pieces.

    `owners` has each piece's token, counted from 1 within the passage, and 0 for a special piece.
    """

    tokens: range
    pieces: Tensor
    owners: Tensor


class TokenEncoder(nn.Module):
    def __init__(self, transformer: PreTrainedModel) -> None:
        super().__init__()
        self.transformer = transformer
        config = transformer.config
        static_size = getattr(config, "embedding_size", config.hidden_size)
        self.size: int = config.hidden_size if config.num_hidden_layers else static_size
        self.eval()

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        """The passages' tokens, end to end: a mean over their pieces and the upper layers."""
        device = self.transformer.device
        padding = self.transformer.config.pad_token_id or 0
        pieces = pad_sequence([one.pieces for one in passages], True, padding).to(device)
        mask = pad_sequence([torch.ones_like(one.pieces) for one in passages], True).to(device)
        states = self._states(pieces, mask if len(passages) > 1 else None)
        vectors = []
        for passage, own in zip(passages, states, strict=True):
            owners, rows = passage.owners.to(device), len(passage.tokens) + 1
            totals = own.new_zeros(rows, own.shape[1]).index_add(0, owners, own[: len(owners)])
            vectors.append((totals / owners.bincount(minlength=rows).clamp(min=1)[:, None])[1:])
        return torch.cat(vectors)

    def _states(self, pieces: Tensor, mask: Tensor | None) -> Tensor:
        """With no layers, these are the pieces' own embeddings, without their positions."""
        if not self.transformer.config.num_hidden_layers:
            return torch.as_tensor(self.transformer.get_input_embeddings()(pieces))
        output = self.transformer(input_ids=pieces, attention_mask=mask, output_hidden_states=True)
        layers = output.hidden_states
        return torch.stack(layers[(len(layers) + 1) // 2 :]).float().mean(dim=0)

    def to_files(self) -> dict[str, bytes]:
        config = self.transformer.config.to_dict()
        weights = {
            name: tensor.to("cpu", torch.float16 if tensor.is_floating_point() else None, copy=True)
            for name, tensor in self.transformer.state_dict().items()
        }
        return {
            CONFIG_NAME: json.dumps(_plain(config), sort_keys=True).encode(),
            WEIGHTS_NAME: safetensors.torch.save(weights),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        config = AutoConfig.for_model(**_plain(json.loads(files[CONFIG_NAME])))
        transformer = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)  # type: ignore[no-untyped-call]
        transformer.load_state_dict(safetensors.torch.load(files[WEIGHTS_NAME]))
        return cls(transformer)


def _plain(config: dict[str, Any]) -> dict[str, Any]:
    """Without the settings that name a path, a library version, or code to fetch."""
    return {
        name: value
        for name, value in config.items()
        if not name.startswith("_")
        and not name.endswith("implementation")
        and name not in ("auto_map", "transformers_version")
    }
