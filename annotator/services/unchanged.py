"""Telling that a training would only make again a version that the project has."""

import hashlib
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

import msgspec
from django.db.models import Count, Max

from annotator.models import ModelVersion, Project
from annotator.services import gold, stored_models
from mlcore.errors import UserError
from mlcore.recipes.options import Options
from mlcore.recipes.systems import recipe_for
from mlcore.saved.manifest import library_versions
from mlcore.training.fingerprint import fingerprint, rules_digest


class UnchangedError(UserError):
    def __init__(self, version: ModelVersion, is_live: bool) -> None:
        super().__init__(
            f"Nothing was trained: {version} has the same gold, schema and choices"
            + (", and is live." if is_live else ". It can be made live on the Models page.")
        )


def refuse(project: Project, options: Options, *, read_gold: bool = False) -> None:
    """`read_gold` takes longer, and also sees through edits that leave the marks as they were."""
    alike = project.versions.filter(setup=setup(project, options)).order_by("-number")
    same = list(alike.filter(gold_stamp=gold.stamp(project)))
    latest = alike.first() if read_gold and not same else None
    if latest and latest.manifest.trained_on == gold.count(project):
        now = fingerprint(gold.gold_documents(project), project.schema)
        same = [version for version in alike if version.manifest.fingerprint == now]
    for version in sorted(same, key=lambda version: version.pk != project.active_model_id):
        if stored_models.is_whole(stored_models.local_folder(version.folder)):
            raise UnchangedError(version, version.pk == project.active_model_id)


def setup(project: Project, options: Options) -> str:
    """A digest of all that shapes a model but the gold, less what its recipe would ignore."""
    recipe = recipe_for(options.preset, options.advanced, options.encoder)
    pipeline = [one.version for one in distributions(name=options.spacy_model)]
    parts: list[object] = [recipe, rules_digest(project.schema), options.seed, library_versions()]
    parts += [options.spacy_model, pipeline, _last_change(options.spacy_model)]
    if recipe.encoder:
        parts.append(_last_change(recipe.encoder.name))
    else:
        texts = project.documents.aggregate(Count("pk"), Max("pk"))
        parts += [texts, str(options.word_vectors), _last_change(options.word_vectors)]
    if recipe.keeps_all_spans:
        parts += [sorted(options.terms), str(options.wordnet)]
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()


def _last_change(name: str | Path | None) -> float:
    """Of a file, or of what lies in a folder. Any other name gives 0."""
    with suppress(OSError, RuntimeError, ValueError):
        if name:
            path = Path(name).expanduser()
            return max(one.stat().st_mtime for one in (path, *path.glob("*")))
    return 0
