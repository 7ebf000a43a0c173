"""All that a caller may choose about one training."""

from dataclasses import dataclass, field
from pathlib import Path

from mlcore.recipes.presets import DEFAULT_PRESET, DEFAULT_SPACY_MODEL
from mlcore.recipes.systems import Advanced


@dataclass(frozen=True, slots=True)
class Options:
    """`spacy_model` is a package, a folder, or `blank:LANG` for plain tokens.

    `encoder` is a hub name or a folder, in place of the preset's.
    `word_vectors` is a fastText `.bin` file for `classic`, in place of training on the texts.
    `wordnet` is a folder of WordNet's database files, and `terms` are a field's known phrases.
    Only NTNU's systems use those two.
    Without a `twin`, training takes half the work, and gives no scores and no calibration.
    `device` is `auto`, `cpu`, `cuda` or `cuda:N`.
    """

    preset: str = DEFAULT_PRESET
    spacy_model: str = DEFAULT_SPACY_MODEL
    encoder: str = ""
    word_vectors: Path | None = None
    advanced: Advanced = field(default_factory=Advanced)
    wordnet: Path | None = None
    terms: tuple[str, ...] = ()
    twin: bool = True
    device: str = "auto"
    seed: int = 0
