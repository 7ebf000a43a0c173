"""Scores and calibrates a twin that never saw the held-out documents, and saves a refit."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from mlcore.analysis.cache import NO_CACHE, Cache
from mlcore.documents import Document
from mlcore.evaluation import bootstrap
from mlcore.evaluation.estimates import RELATIONS, SPANS
from mlcore.evaluation.scoring import Interval, score
from mlcore.networks.losses import Recorder, Watcher
from mlcore.progress import Stages
from mlcore.recipes.options import Options
from mlcore.saved.manifest import Labels, Manifest, write_folder
from mlcore.schema import Schema
from mlcore.training.assessment import assess
from mlcore.training.fingerprint import fingerprint
from mlcore.training.fitting import Groundwork, checked_recipe, in_own_order
from mlcore.training.holdout import (
    PREDICTIONS_NAME,
    Prediction,
    encode_predictions,
    held_out_keys,
    text_key,
)
from mlcore.training.notes import gold_notes, pipeline_notes, system_notes


def train(
    gold: Sequence[Document],
    schema: Schema,
    folder: Path,
    options: Options,
    *,
    cache: Cache = NO_CACHE,
    raw_texts: Iterable[str] = (),
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
    curves: Watcher = lambda curves: None,
) -> Manifest:
    """Train a model into `folder`, with the twin's predictions beside it.

    `raw_texts` only add to what fastText learns from. `curves` may be called from any thread.
    """
    gold = in_own_order(gold, schema)
    recipe = checked_recipe(gold, schema, options)
    hidden = held_out_keys(document.text for document in gold)
    is_held_out = [text_key(document.text) in hidden for document in gold]
    tuning = recipe.encoder.tuning if recipe.encoder else None
    stages, recorder = Stages(progress, total=8 if tuning else 1), Recorder(curves)
    work = Groundwork.of(
        gold,
        schema,
        options,
        recipe,
        cache=cache,
        raw_texts=raw_texts,
        hidden=hidden if options.twin else (),
        stages=stages,
    )
    rest = work.shelf.only([not one for one in is_held_out])
    held_out = work.shelf.only(is_held_out)

    shelves = {"on all the gold": work.shelf} | ({"for scoring": rest} if options.twin else {})
    models = work.fitted(list(shelves.values()), stages, recorder)
    if tuning:
        from mlcore.training.fine_tuning import fine_tuned

        for index, (aim, shelf) in enumerate(shelves.items()):
            advance = stages.begin(f"Fine-tuning {aim}", 7 / len(models))
            with recorder.recording("Fine-tuning", twin=shelf is rest):
                models[index] = fine_tuned(models[index], shelf, tuning, work.device, advance)
    model = models[0]
    predictions: list[Prediction] = []
    for twin in models[1:]:
        advance = stages.begin("Scoring and calibrating", 0.04)
        readings = list(twin.reader.read(held_out.analyses)) if tuning else held_out.readings()
        calibrations, predictions = assess(twin, readings, advance)
        model = dataclasses.replace(model, calibrations=calibrations)

    stages.begin("Saving", 0.02)
    links = model.relations.labels if model.relations else []
    labels = Labels(model.spans.types, tuple(dict.fromkeys(label.type.name for label in links)))
    notes = (
        *pipeline_notes(work.pipeline, options),
        *system_notes(recipe, options),
        *gold_notes(gold, [analysis.document for analysis in held_out.analyses], labels, schema),
    )
    manifest = replace(
        work.manifest,
        fingerprint=fingerprint(gold, schema),
        trained_on=len(gold),
        held_out=len(predictions),
        labels=labels,
        scores=score(predictions, schema) if predictions else None,
        intervals=_intervals(predictions, schema),
        notes=notes,
    )
    manifest = write_folder(folder, manifest, model.to_files())
    (folder / PREDICTIONS_NAME).write_bytes(encode_predictions(predictions))
    progress(1.0, "Done")
    return manifest


def _intervals(predictions: Sequence[Prediction], schema: Schema) -> dict[str, Interval]:
    found = bootstrap.estimates([score([one], schema) for one in predictions])
    return {row.part: interval for row in (SPANS, RELATIONS) if (interval := found[row].interval)}
