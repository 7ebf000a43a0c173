"""The models that a worker keeps in memory. A folder never changes, so none goes stale."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from annotator.models import ModelVersion, Project
from annotator.services import training

if TYPE_CHECKING:
    from mlcore.model import Model
    from mlcore.suggesting.renamed_model import RenamedModel

logger = logging.getLogger(__name__)


def model_of(version: ModelVersion) -> "RenamedModel":
    from mlcore.suggesting.renamed_model import RenamedModel

    return RenamedModel(model_in(training.folder_of(version)), version.renames)


def warm_up() -> None:
    """Load the newest live model now: that takes seconds, which an annotator would wait."""
    try:
        live = ModelVersion.objects.filter(pk__in=Project.objects.values("active_model"))
        if version := live.order_by("pk").last():
            model_of(version)
    except Exception as error:
        logger.warning("No model was loaded ahead. The job that needs it will say why: %s", error)


@lru_cache(maxsize=4)
def model_in(folder: Path) -> "Model":
    # Only the worker that suggests should pay for torch and spaCy.
    from mlcore.model import load_model

    return load_model(folder, settings.DEVICE, training.cache())
