"""Making a model from elsewhere safe to keep.

Whatever in it names a package, a folder or code is refused, or replaced by this site's own.
"""

import json
import logging
import re
import resource
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from mlcore.documents import Document
from mlcore.encoder import CONFIG_NAME
from mlcore.errors import UserError
from mlcore.recipes.options import Options
from mlcore.recipes.systems import recipe_for
from mlcore.saved.manifest import DamagedModelError, Manifest, write_folder
from mlcore.saved.packing import read_zip
from mlcore.schema import Schema
from mlcore.spans.crfsuite.checking import is_sound

logger = logging.getLogger(__name__)

# Some other architectures fetch a backbone that their settings name.
ARCHITECTURES = (
    "albert", "bert", "camembert", "deberta", "deberta-v2", "distilbert", "electra",
    "modernbert", "mpnet", "roberta", "xlm-roberta",
)  # fmt: skip
# Settings that these read, though their defaults do not list them.
_UNLISTED_SETTINGS = ("conv_act", "norm_rel_ebd", "position_embedding_type")
_CRFSUITE_SETTINGS = "crfsuite.json"
_PROBE = "Thin films of metal oxides, such as zinc oxide (ZnO), were grown by laser ablation."
_BASE_MEMORY, _MOST_CPU_SECONDS = 3 * 2**30, 300


def admit(
    archive: Path, label: str, folder: Path, site: Options, progress: Callable[[float, str], None]
) -> Schema:
    """Unpack the model into `folder` with no scores, try it, and give its schema.

    Only for a child process, whose memory and time it limits.
    """
    progress(0.1, "Checking the files")
    manifest, files = read_zip(archive, label)
    # A few numbers in its settings could otherwise ask for any amount of either.
    _limit(resource.RLIMIT_DATA, _BASE_MEMORY + 10 * sum(map(len, files.values())))
    _limit(resource.RLIMIT_CPU, _MOST_CPU_SECONDS)
    try:
        write_folder(folder, *vetted(manifest, files, site))
        progress(0.3, "Trying the model")
        from mlcore.model import load_model  # Seconds that a refusal need not wait for.

        model = load_model(folder, "cpu")
        list(model.annotate([Document("probe", _PROBE)]))
    except Exception as error:  # Each library fails in its own way on files that do not fit.
        if isinstance(error, UserError) and not isinstance(error, DamagedModelError):
            raise
        logger.warning("Could not load %s: %r", label, error.__cause__ or error)
        raise UserError(
            f"The files in {label} do not make a working model. The log has the details."
        ) from error
    return model.schema


def vetted(
    manifest: Manifest, files: Mapping[str, bytes], site: Options
) -> tuple[Manifest, dict[str, bytes]]:
    recipe_for(manifest.preset, manifest.advanced)
    manifest = replace(
        manifest,
        spacy_model=_own_pipeline(manifest.spacy_model, site),
        scores=None,
        intervals={},
        held_out=0,
        fingerprint="",
        notes=(),
    )
    kept = dict(files)
    for name, content in files.items():
        if name.endswith(".crfsuite") and not is_sound(content):
            raise UserError(f"The model's {name} is not a sound CRFsuite file.")
        if name == _CRFSUITE_SETTINGS:
            kept[name] = _with_own_wordnet(content, site)
        if name == CONFIG_NAME:
            kept[name] = _plain_encoder(content)
    return manifest, kept


def _own_pipeline(name: str, site: Options) -> str:
    if re.fullmatch(r"blank:[a-z]{2,3}", name):
        return name
    if Path(name).name != Path(site.spacy_model).name:
        raise UserError(
            f"The model needs the spaCy pipeline {name[-80:]!r}, and this site uses "
            f"{site.spacy_model}. GLOSSATOR_SPACY_MODEL sets that."
        )
    return site.spacy_model


def _with_own_wordnet(content: bytes, site: Options) -> bytes:
    settings = json.loads(content)
    if (lexicon := settings["lexicon"]) and lexicon["wordnet"]:
        if site.wordnet is None:
            raise UserError("The model needs WordNet. Set GLOSSATOR_WORDNET to its folder.")
        lexicon["wordnet"] = str(site.wordnet)
    return json.dumps(settings).encode()


def _plain_encoder(content: bytes) -> bytes:
    """Of the settings that could name something, only the architecture's own."""
    from transformers import AutoConfig

    config: dict[str, Any] = json.loads(content)
    if config["model_type"] not in ARCHITECTURES:
        raise UserError(
            f"The model's encoder is a {str(config['model_type'])[:40]!r}, and an uploaded one "
            f"must be one of: {', '.join(ARCHITECTURES)}."
        )
    known = {*AutoConfig.for_model(config["model_type"]).to_dict(), *_UNLISTED_SETTINGS}
    kept = {
        name: value
        for name, value in config.items()
        if name in known or isinstance(value, int | float | None)
    }
    return json.dumps(kept, sort_keys=True).encode()


def _limit(kind: int, most: int) -> None:
    soft, hard = resource.getrlimit(kind)
    if soft == resource.RLIM_INFINITY or soft > most:
        resource.setrlimit(kind, (most, hard))
