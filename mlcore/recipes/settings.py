"""Every setting of a model's parts. A saved model's manifest holds its recipe."""

from typing import Literal, Self

import msgspec

PairInput = Literal["all parts", "path parts", "path", "sentence"]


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
    """One CRFsuite model per type: NTNU's systems, or `classic`, which grew from their first.

    With `tune`, cross-validation chooses `l1` and `l2` for each model.
    """

    system: Literal["classic", "ntnu-1", "ntnu-2", "ntnu-3"] = "classic"
    l1: float = 0.05
    l2: float = 2.0
    iterations: int = 30
    tune: bool = False

    @classmethod
    def of_system(cls, system: Literal["ntnu-1", "ntnu-2", "ntnu-3"]) -> Self:
        """CRFsuite's default penalties, as in the paper."""
        return cls(system=system, l1=0.0, l2=1.0, iterations=80)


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
    """`name` is a hub name or a folder. Only the lower share of its layers, `depth`, is run.

    With none of them, a token has the same vector wherever it stands.
    """

    name: str
    depth: float = 0.5
    tuning: TuningRecipe | None = None


class RelationRecipe(Settings, frozen=True, kw_only=True, tag="network"):
    """A network that reads each part of its `input` apart. By default it is our sCNN.

    `filters` holds (height, count) pairs. With an `lstm_size`, a biLSTM reads in their place. With
    no `token_size`, tokens are read as they come. As in the `paper`, a network is told nothing but
    its tokens, gets reversed links and `negative_share` of other pairs as negative examples, and
    suggests its likeliest class. `exclusive` keeps to one link for each span; None asks the gold.

    With `parents`, a token also reads its parent's vector. An epoch has each linked pair, and for
    each of them `negatives` pairs that are not linked. The vectors of few links are soon learnt
    by heart, so `input_dropout` grows by `scarce_links` over their count.
    """

    paper: bool = False
    input: PairInput = "all parts"
    lstm_size: int = 0
    attention_size: int = 400
    context_attention: bool = False
    two_step: bool = False
    negative_share: float = 1.0
    exclusive: bool | None = None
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


class PairwiseRecipe(Settings, frozen=True, kw_only=True, tag="pairwise"):
    """A logistic regression over pairs of spans of one type. `freedom` is scikit-learn's C."""

    freedom: float = 1.0
    exclusive: bool | None = None


class Recipe(Settings, frozen=True, kw_only=True):
    description: str
    vectors: EncoderRecipe | FastTextRecipe
    spans: NeuralCrfRecipe | CrfsuiteRecipe = NeuralCrfRecipe()
    relations: RelationRecipe | PairwiseRecipe = RelationRecipe()

    @property
    def keeps_all_spans(self) -> bool:
        """NTNU's systems choose their spans themselves, so no threshold applies."""
        return isinstance(self.spans, CrfsuiteRecipe) and self.spans.system != "classic"

    @property
    def keeps_all_links(self) -> bool:
        """So do Texterra's networks with their links."""
        return isinstance(self.relations, RelationRecipe) and self.relations.paper

    @property
    def encoder(self) -> EncoderRecipe | None:
        return self.vectors if isinstance(self.vectors, EncoderRecipe) else None
