"""The recipes that a model can be trained by. Light enough for the web process to import."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

MIN_DOCUMENTS = 10
DEFAULT_PRESET = "quick"
DEFAULT_SPACY_MODEL = "en_core_web_sm"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    pass


class Schedule(Settings, frozen=True, kw_only=True):
    """A small project gets more than `epochs`, to reach `least_steps`, and a large one fewer.

    `decay` is the weight decay over the whole run, so that it means the same at any length.
    """

    epochs: int
    least_steps: int
    most_steps: int
    learning_rate: float
    decay: float

    def steps(self, batches_per_epoch: float) -> int:
        return min(max(round(self.epochs * batches_per_epoch), self.least_steps), self.most_steps)


class CrfsuiteRecipe(Settings, frozen=True, kw_only=True, tag="crfsuite"):
    """One CRFsuite model per type.

    Of the sentences without the type, it learns from as many as have it and `spare_sentences` more.
    """

    l1: float = 0.05
    l2: float = 2.0
    iterations: int = 30
    spare_sentences: int = 1000


class NeuralCrfRecipe(Settings, frozen=True, kw_only=True, tag="neural"):
    """A CRF over the tokens' vectors, with one width-3 convolution for each dilation.

    It also learns to guess the parser's labels, as much as if it had `hint_tokens` tokens of them.
    """

    hidden_size: int = 128
    dilations: tuple[int, ...] = (1, 2, 1)
    input_dropout: float = 0.4
    dropout: float = 0.25
    hint_tokens: int = 3500
    batch_tokens: int = 512
    schedule: Schedule = Schedule(
        epochs=11, least_steps=150, most_steps=3000, learning_rate=0.005, decay=1.2
    )


class FastTextRecipe(Settings, frozen=True, kw_only=True, tag="fasttext"):
    """fastText's skipgram, for vectors that are trained on the project's texts."""

    size: int = 100
    shortest_ngram: int = 1
    longest_ngram: int = 5


class TuningRecipe(Settings, frozen=True, kw_only=True):
    """Fine-tuning. The schedule's rate is the encoder's, and `masking` hides a share of pieces."""

    batch_tokens: int = 700
    head_learning_rate: float = 0.001
    masking: float = 0.15
    relation_weight: float = 0.3
    schedule: Schedule = Schedule(
        epochs=4, least_steps=100, most_steps=2000, learning_rate=0.0002, decay=0.0
    )


class EncoderRecipe(Settings, frozen=True, kw_only=True, tag="encoder"):
    """`name` is a hub name or a folder. Only the lower share of its layers, `depth`, is run."""

    name: str
    depth: float = 0.5
    tuning: TuningRecipe | None = None


class RelationRecipe(Settings, frozen=True, kw_only=True):
    """The sCNN. `filters` holds (height, count) pairs, and each part of the path has its own.

    With `parents`, a token also reads its parent's vector. An epoch has each linked pair, and for
    each of them `negatives` pairs that are not linked. The vectors of few links are soon learnt
    by heart, so `input_dropout` grows by `scarce_links` over their count.
    """

    token_size: int = 96
    filters: tuple[tuple[int, int], ...] = ((3, 64),)
    hidden_size: int = 128
    parents: bool = False
    input_dropout: float = 0.3
    scarce_links: int = 200
    dropout: float = 0.4
    smoothing: float = 0.1
    negatives: int = 4
    batch_size: int = 96
    schedule: Schedule = Schedule(
        epochs=12, least_steps=150, most_steps=3500, learning_rate=0.003, decay=5.0
    )


class Recipe(Settings, frozen=True, kw_only=True):
    description: str
    vectors: EncoderRecipe | FastTextRecipe
    spans: NeuralCrfRecipe | CrfsuiteRecipe = NeuralCrfRecipe()
    relations: RelationRecipe = RelationRecipe()

    @property
    def encoder(self) -> EncoderRecipe | None:
        return self.vectors if isinstance(self.vectors, EncoderRecipe) else None


PRESETS: dict[str, Recipe] = {
    "quick": Recipe(
        description="Learns on top of a small pretrained encoder. Fast on a laptop.",
        vectors=EncoderRecipe(name="sentence-transformers/all-MiniLM-L6-v2"),
    ),
    "thorough": Recipe(
        description="Fine-tunes a larger encoder. Best on a GPU, and slow without one.",
        vectors=EncoderRecipe(
            name="sentence-transformers/all-MiniLM-L12-v2", tuning=TuningRecipe()
        ),
    ),
    "classic": Recipe(
        description="Learns from the project's texts alone. Less accurate, but needs no encoder.",
        vectors=FastTextRecipe(),
        spans=CrfsuiteRecipe(),
        relations=RelationRecipe(token_size=64, parents=True),
    ),
}


@dataclass(frozen=True, slots=True)
class Options:
    """`spacy_model` is a package, a folder, or `blank:LANG` for plain tokens.

    `encoder` is a hub name or a folder, in place of the preset's.
    `word_vectors` is a fastText `.bin` file for `classic`, in place of training on the texts.
    `device` is `auto`, `cpu`, `cuda` or `cuda:N`.
    """

    preset: str = DEFAULT_PRESET
    spacy_model: str = DEFAULT_SPACY_MODEL
    encoder: str = ""
    word_vectors: Path | None = None
    device: str = "auto"
    seed: int = 0
