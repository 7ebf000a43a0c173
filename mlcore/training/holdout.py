"""Which gold documents are kept back to score a model. A document's text alone decides."""

import hashlib
from collections.abc import Iterable, Sequence

import msgspec

from mlcore.annotations import Item
from mlcore.documents import Document
from mlcore.errors import UserError

HELD_OUT_SHARE = 0.2
PREDICTIONS_NAME = "held-out.json"

Prediction = tuple[Document, tuple[Item, ...]]
"""A gold document, and what a model that never saw it suggests."""


def text_key(text: str) -> bytes:
    """The same for texts that differ only in white space, as one file saved on two systems does."""
    words = " ".join(text.replace("\ufeff", " ").split())
    return hashlib.sha256(words.encode(errors="replace")).digest()


def is_held_out(text: str) -> bool:
    """Whether this text is always held out, whatever else is in the gold."""
    return _falls_in_share(text_key(text))


def held_out_keys(texts: Iterable[str]) -> set[bytes]:
    """The keys of the texts to hold out: some, and never all."""
    keys = _different_keys(texts)
    chosen = set(filter(_falls_in_share, keys))
    return chosen if chosen and chosen != keys else {min(keys)}


def folds_of(texts: Sequence[str], count: int) -> list[int]:
    """Each text's part, of at most `count` even ones. Copies of a text share theirs."""
    folds = {key: rank % count for rank, key in enumerate(sorted(_different_keys(texts)))}
    return [folds.get(text_key(text), 0) for text in texts]


def encode_predictions(predictions: Iterable[Prediction]) -> bytes:
    """By the SHA-256 of each exact text, so that they can be scored again on later gold."""
    return msgspec.json.encode(
        {
            hashlib.sha256(document.text.encode(errors="replace")).hexdigest(): items
            for document, items in predictions
        }
    )


def _different_keys(texts: Iterable[str]) -> set[bytes]:
    keys = {text_key(text) for text in texts if text.strip()}
    if len(keys) < 2:
        raise UserError(
            "The gold documents need at least two different texts: one to learn from, "
            "and one to score the model on."
        )
    return keys


def _falls_in_share(key: bytes) -> bool:
    return int.from_bytes(key[:4]) < HELD_OUT_SHARE * 2**32
