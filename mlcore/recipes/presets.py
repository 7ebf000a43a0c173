"""The recipes that users choose among. Light enough for the web process to import."""

from mlcore.recipes.settings import (
    CrfsuiteRecipe,
    EncoderRecipe,
    FastTextRecipe,
    Recipe,
    RelationRecipe,
    TuningRecipe,
)

MIN_DOCUMENTS = 10
DEFAULT_PRESET = "quick"
DEFAULT_SPACY_MODEL = "en_core_web_sm"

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
