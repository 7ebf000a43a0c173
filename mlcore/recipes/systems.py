"""The papers' systems, as choices that change a preset's recipe.

The training form, the API and the command all offer the fields of `Advanced`.
"""

from typing import Annotated, Literal, NamedTuple, get_args, get_type_hints

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from mlcore.errors import UserError
from mlcore.recipes.presets import PRESETS
from mlcore.recipes.settings import (
    CrfsuiteRecipe,
    EncoderRecipe,
    FastTextRecipe,
    PairwiseRecipe,
    Recipe,
    RelationRecipe,
    Schedule,
)


class Advanced(
    msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    """A field that is None leaves the preset's own choice."""

    spans: Annotated[
        Literal["ntnu-1", "ntnu-2", "ntnu-3"] | None,
        Meta(title="Spans", description="NTNU's System 1, 2 or 3, on CRFsuite."),
    ] = None
    tune: Annotated[
        Literal["yes", "no"] | None,
        Meta(title="Tune CRFsuite", description="Cross-validates on span F1. Ten times as slow."),
    ] = None
    relations: Annotated[
        Literal["pairwise", "scnn", "cnn", "bilstm", "bilstm-attention"] | None,
        Meta(
            title="Relations", description="A pairwise classifier, or one of Texterra's networks."
        ),
    ] = None
    input: Annotated[
        Literal["path", "sentence"] | None,
        Meta(title="Network input", description="The dependency path by default."),
    ] = None
    vectors: Annotated[
        Literal["fasttext-100", "fasttext-300", "static"] | None,
        Meta(title="Vectors", description="fastText, or the encoder's vectors without context."),
    ] = None
    extraction: Annotated[
        Literal["one-step", "two-step"] | None,
        Meta(title="Extraction", description="One network with a class for none, or two."),
    ] = None
    negatives: Annotated[
        Literal["0", "20", "50", "100"] | None,
        Meta(
            title="Negative examples",
            description="Each link reversed, and this percentage of a sentence's other pairs.",
        ),
    ] = None
    filter: Annotated[
        Literal["yes", "no"] | None,
        Meta(title="One relation per span", description="By default, the gold decides."),
    ] = None

    def chosen(self) -> dict[str, str]:
        return {name: value for name, value in msgspec.structs.asdict(self).items() if value}


class Choice(NamedTuple):
    name: str
    title: str
    description: str
    values: tuple[str, ...]


def choices() -> list[Choice]:
    found = []
    for name, hint in get_type_hints(Advanced, include_extras=True).items():
        optional, meta = get_args(hint)
        found.append(Choice(name, meta.title, meta.description, get_args(get_args(optional)[0])))
    return found


# The paper gives the sizes. It is silent on training, so the schedule is ours.
_TEXTERRA = RelationRecipe(
    paper=True,
    input="path parts",
    token_size=0,
    filters=((2, 50), (3, 200), (4, 50)),
    hidden_size=900,
    parents=True,
    scarce_links=0,
    negative_share=0.5,
    batch_size=64,
    schedule=Schedule(epochs=5, least_steps=60, most_steps=1500, learning_rate=0.001, decay=1.0),
)
# An epoch of so wide an LSTM takes over a minute on a CPU core.
_LSTM_EPOCHS = 3


def recipe_for(preset: str, advanced: Advanced, encoder: str = "") -> Recipe:
    """Refuses choices that would be ignored, or that contradict each other."""
    if preset not in PRESETS:
        raise UserError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    recipe = PRESETS[preset]
    recipe = replace(
        recipe,
        vectors=_vectors(recipe, advanced, encoder),
        relations=_relations(recipe, advanced),
        spans=CrfsuiteRecipe.of_system(advanced.spans) if advanced.spans else recipe.spans,
    )
    if isinstance(recipe.spans, CrfsuiteRecipe):
        recipe = replace(recipe, spans=replace(recipe.spans, tune=advanced.tune == "yes"))
    elif advanced.tune == "yes":
        raise UserError("Tuning is for CRFsuite. Choose the classic preset, or an NTNU system.")
    if advanced.filter:
        exclusive = advanced.filter == "yes"
        recipe = replace(recipe, relations=replace(recipe.relations, exclusive=exclusive))
    if recipe.encoder and recipe.encoder.tuning and (advanced.spans or advanced.relations):
        raise UserError("The papers' systems do not fine-tune. Choose the quick or classic preset.")
    return recipe


def _vectors(recipe: Recipe, advanced: Advanced, encoder: str) -> EncoderRecipe | FastTextRecipe:
    if advanced.vectors == "static":
        usual = recipe.encoder or PRESETS["quick"].encoder
        assert usual
        return EncoderRecipe(name=encoder or usual.name, depth=0)
    if advanced.vectors:
        return FastTextRecipe(size=int(advanced.vectors.removeprefix("fasttext-")))
    return replace(recipe.encoder, name=encoder) if recipe.encoder and encoder else recipe.vectors


def _relations(recipe: Recipe, advanced: Advanced) -> RelationRecipe | PairwiseRecipe:
    if advanced.relations in (None, "pairwise"):
        if given := [n for n in ("input", "extraction", "negatives") if getattr(advanced, n)]:
            raise UserError(
                f"The setting “{given[0]}” is for Texterra's networks. "
                "For relations, choose scnn, cnn, bilstm or bilstm-attention."
            )
        return PairwiseRecipe() if advanced.relations else recipe.relations

    chosen = replace(_TEXTERRA, two_step=advanced.extraction == "two-step")
    if advanced.negatives:
        chosen = replace(chosen, negative_share=int(advanced.negatives) / 100)
    if advanced.relations == "scnn":
        if advanced.input == "sentence":
            raise UserError("The sCNN reads the parts of the path. For the sentence, choose cnn.")
        return chosen
    chosen = replace(chosen, input=advanced.input or "path", parents=advanced.input != "sentence")
    if advanced.relations == "cnn":
        return chosen
    return replace(
        chosen,
        lstm_size=1000,
        batch_size=32,
        hidden_size=1000,
        context_attention=advanced.relations == "bilstm-attention",
        schedule=replace(chosen.schedule, epochs=_LSTM_EPOCHS),
    )
