"""Fetches an encoder from a folder or the hub, as the files that a model keeps."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer

from mlcore.analysis import hub
from mlcore.encoder.network import TokenEncoder
from mlcore.encoder.passages import Cutter
from mlcore.errors import UserError
from mlcore.networks.learning import seeded

logger = logging.getLogger(__name__)

# Attention costs more per piece as a passage grows, and longer ones were no more accurate.
_MOST_PIECES = 256
_TOKENIZER_FILES = ("*token*.json", "vocab.*", "merges.txt", "*.model")


class MissingEncoderError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The encoder {name} is not a folder, and could not be downloaded. Check its name "
            "and the network, or train with the classic preset, which needs no encoder."
        )


def pretrained_files(name: str, depth: float) -> dict[str, bytes]:
    """The lower layers of the encoder, and its tokenizer."""
    # Unlike pathlib's, these functions raise on no name that a user can type.
    local = os.path.expanduser(name)  # noqa: PTH111
    folder = Path(local) if os.path.isdir(local) else hub.download(name, _needed)  # noqa: PTH112
    if folder is None:
        raise MissingEncoderError(name)
    try:
        with _quietly():
            encoder, cutter = _load(folder, depth)
        with torch.no_grad():
            encoder([cutter.passage_of(["A", "test"])])
    except Exception as error:  # Each architecture and file format fails in its own way.
        logger.info("Could not load %s", folder, exc_info=True)
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"{name} cannot be used as an encoder. Choose a BERT-like model in the transformers "
            f"format, or the classic preset. The cause: {reason}"
        ) from error
    return encoder.to_files() | cutter.to_files()


def _needed(names: list[str]) -> list[str]:
    """A repository often holds the same weights in five formats."""
    safe = any(name.startswith("model") and ".safetensors" in name for name in names)
    return [
        "config.json",
        "model*.safetensors*" if safe else "pytorch_model*.bin*",
        *_TOKENIZER_FILES,
    ]


def _load(folder: Path, depth: float) -> tuple[TokenEncoder, Cutter]:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if config.is_encoder_decoder:
        raise ValueError("it has a decoder.")
    config.num_hidden_layers = ceil(config.num_hidden_layers * depth)
    if kinds := getattr(config, "layer_types", None):
        config.layer_types = kinds[: config.num_hidden_layers]
    # Some checkpoints lack a pooler, which is not used but is then drawn at random.
    with seeded(0):
        transformer, report = AutoModel.from_pretrained(
            folder,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            output_loading_info=True,
        )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"its weights lack {missing[0]}.")
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer's files are missing.")
    # RoBERTa and its kin never use their first two positions.
    positions = getattr(config, "max_position_embeddings", _MOST_PIECES + 2) - 2
    cutter = Cutter(
        tokenizer.backend_tokenizer, min(positions, _MOST_PIECES), tokenizer.mask_token_id
    )
    return TokenEncoder(transformer), cutter


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would draw a bar, and list each weight of the layers that are left out."""
    before = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        transformers.logging.set_verbosity(before)
