"""A real model that trains in seconds, and knows the toy corpus by heart."""

import shutil

import msgspec
import pytest
from django.core.files.storage import default_storage
from msgspec.structs import replace

from annotator.models import ModelVersion
from annotator.services import training
from mlcore.recipes.options import Options
from mlcore.recipes.presets import PRESETS
from mlcore.recipes.settings import FastTextRecipe
from mlcore.saved.manifest import read_manifest
from tests.mlcore.marked_text import SCHEMA, toy_corpus


def train_into(folder):
    from mlcore.training.train import train  # A site's set-up calls need not load torch.

    classic = PRESETS["classic"]
    schedule = replace(classic.relations.schedule, epochs=1, least_steps=80)
    relations = replace(classic.relations, schedule=schedule)
    recipe = replace(classic, vectors=FastTextRecipe(size=8), relations=relations)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PRESETS, "hasty", recipe)
        train(toy_corpus(), SCHEMA, folder, Options(preset="hasty", spacy_model="blank:en"))
    return folder


def add_version(project, folder):
    """Make the model the project's next version, and live."""
    shutil.copytree(folder, default_storage.path("toy"), dirs_exist_ok=True)
    version = ModelVersion.objects.create(
        project=project,
        number=project.versions.count() + 1,
        folder="toy",
        manifest_json=msgspec.json.encode(read_manifest(folder)).decode(),
    )
    training.activate(version)
