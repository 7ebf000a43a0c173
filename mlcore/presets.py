"""The recipes that a model can be trained by. Light enough for the web process to import."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

MIN_DOCUMENTS = 10
DEFAULT_PRESET = "classic"
DEFAULT_SPACY_MODEL = "en_core_web_sm"


class SpanRecipe(msgspec.Struct, frozen=True, kw_only=True):
    """One CRFsuite model per type.

    Of the sentences without the type, it learns from as many as have it and `spare_sentences`
    more. The probability that a suggestion needs grows with the gold, between the two thresholds.
    """

    l1: float = 0.05
    l2: float = 2.0
    iterations: int = 30
    spare_sentences: int = 1000
    least_threshold: float = 0.1
    most_threshold: float = 0.4


class VectorRecipe(msgspec.Struct, frozen=True, kw_only=True):
    """fastText's skipgram, for vectors that are trained on the project's texts."""

    size: int = 100
    shortest_ngram: int = 1
    longest_ngram: int = 5


class RelationRecipe(msgspec.Struct, frozen=True, kw_only=True):
    """The sCNN. `filters` holds (height, count) pairs, and each part of the path has its own."""

    token_size: int = 64
    filters: tuple[tuple[int, int], ...] = ((3, 64),)
    hidden_size: int = 128
    dropout: float = 0.5
    learning_rate: float = 0.003
    batch_size: int = 64
    epochs: int = 8
    least_steps: int = 200
    most_steps: int = 2500
    threshold: float = 0.4


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    description: str
    spans: SpanRecipe = SpanRecipe()
    vectors: VectorRecipe = VectorRecipe()
    relations: RelationRecipe = RelationRecipe()


PRESETS: dict[str, Recipe] = {
    "classic": Recipe(
        description="A CRF per span type, and a CNN over the dependency path for relations."
    ),
}


@dataclass(frozen=True, slots=True)
class Options:
    """`spacy_model` is a package, a folder, or `blank:LANG` for plain tokens.

    `word_vectors` is a fastText `.bin` file; without one, vectors are trained on the texts.
    `device` is `auto`, `cpu`, `cuda` or `cuda:N`.
    """

    preset: str = DEFAULT_PRESET
    spacy_model: str = DEFAULT_SPACY_MODEL
    word_vectors: Path | None = None
    device: str = "auto"
    seed: int = 0
