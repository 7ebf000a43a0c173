"""Fine-tunes a trained model's encoder together with its networks."""

from dataclasses import replace

import torch

from mlcore.analysis.cache import NO_CACHE
from mlcore.analysis.readings import Shelf
from mlcore.encoder.network import TokenEncoder
from mlcore.encoder.passages import Cutter
from mlcore.encoder.tuning import Plan, tune
from mlcore.model import Model, load_reader
from mlcore.networks.learning import Course
from mlcore.progress import Advance
from mlcore.recipes.settings import TuningRecipe
from mlcore.spans.neural import NeuralCrf

_GPU_PASSAGES = 32


def fine_tuned(
    model: Model, shelf: Shelf, recipe: TuningRecipe, device: torch.device, advance: Advance
) -> Model:
    """The model with a new encoder. Its networks change in place."""
    seed = model.manifest.seed
    courses: list[tuple[Course, float]] = []
    if isinstance(model.spans.crf, NeuralCrf):
        courses.append((model.spans.crf.course(shelf), 1.0))
    for course in model.relations.courses(shelf, model.schema, seed) if model.relations else ():
        courses.append((course, recipe.relation_weight))
    if not courses:
        return model

    files = model.reader.to_files()
    cutter, encoder = Cutter.from_files(files), TokenEncoder.from_files(files).to(device)
    passages = [
        replace(one, tokens=range(first + one.tokens.start, first + one.tokens.stop))
        for first, analysis in shelf
        for one in cutter.cut(analysis)
    ]
    tokens = sum(len(passage.tokens) for passage in passages)
    plan = Plan(
        steps=recipe.schedule.steps(tokens / recipe.batch_tokens),
        batch_tokens=recipe.batch_tokens,
        # A CPU gains less from a batch than it loses to padding.
        at_once=_GPU_PASSAGES if device.type == "cuda" else 1,
        learning_rate=recipe.schedule.learning_rate,
        head_learning_rate=recipe.head_learning_rate,
        masking=recipe.masking,
        mask_piece=cutter.mask_piece,
        seed=seed,
    )
    tune(encoder, courses, passages, plan, advance)
    reader = load_reader(files | encoder.to_files(), model.manifest.recipe, device, NO_CACHE)
    return replace(model, reader=reader)
