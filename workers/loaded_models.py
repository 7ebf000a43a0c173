"""The models that a worker keeps in memory. A folder never changes, so none goes stale."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from annotator.models import ModelVersion
from annotator.services import training

if TYPE_CHECKING:
    from mlcore.model import Model
    from mlcore.suggesting.renamed_model import RenamedModel


def model_of(version: ModelVersion) -> "RenamedModel":
    from mlcore.suggesting.renamed_model import RenamedModel

    return RenamedModel(model_in(training.folder_of(version)), version.renames)


@lru_cache(maxsize=4)
def model_in(folder: Path) -> "Model":
    # Only the worker that suggests should pay for torch and spaCy.
    from mlcore.model import load_model

    return load_model(folder, settings.DEVICE, training.cache())
