"""Scores and calibrates a twin that never saw the held-out documents, and saves a refit."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TypeVar

import torch
from msgspec.structs import replace

from mlcore.analysis import wordnet
from mlcore.analysis.parsing import analyse, words_of
from mlcore.analysis.pipelines import Pipeline, best_pipeline
from mlcore.annotations import spans_of
from mlcore.assessment import assess
from mlcore.cache import NO_CACHE, Cache
from mlcore.calibration import Calibrations
from mlcore.devices import choose_device, side_by_side
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.fingerprint import document_digest, fingerprint
from mlcore.holdout import held_out_keys, text_key
from mlcore.manifest import Labels, Manifest, write_folder
from mlcore.model import Model, load_reader
from mlcore.options import Options
from mlcore.presets import MIN_DOCUMENTS
from mlcore.progress import Advance, Stages
from mlcore.readings import Reader, Shelf
from mlcore.recipes import FastTextRecipe, NeuralCrfRecipe, Recipe
from mlcore.relations.classifier import RelationModel
from mlcore.relations.labels import labels_in
from mlcore.schema import Schema
from mlcore.spans.model import SpanModel
from mlcore.systems import recipe_for
from mlcore.training_notes import gold_notes, pipeline_notes, system_notes
from mlcore.word_vectors import TRAINING_WORDS, WordVectors, check_bin

T = TypeVar("T")

_LIBRARIES = ("fasttext-community", "python-crfsuite", "spacy", "torch", "transformers")
LEARNING_SPANS = "Learning spans"


def train(
    gold: Sequence[Document],
    schema: Schema,
    folder: Path,
    options: Options,
    *,
    cache: Cache = NO_CACHE,
    raw_texts: Iterable[str] = (),
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
) -> Manifest:
    """Train a model into `folder`. `raw_texts` only add to what fastText learns from."""
    # In an order of their own, so that the same gold always gives the same model.
    gold = sorted(
        (document for document in gold if document.items is not None),
        key=lambda document: document_digest(document, schema),
    )
    recipe = _checked_recipe(gold, schema, options)
    device = choose_device(options.device)
    hidden = held_out_keys(document.text for document in gold)
    is_held_out = [text_key(document.text) in hidden for document in gold]
    tuning = recipe.encoder.tuning if recipe.encoder else None
    stages = Stages(progress, total=8 if tuning else 1)

    # First, since it is what most often fails.
    stages.begin("Getting the encoder" if recipe.encoder else "Starting", 0.04)
    reader = _pretrained_reader(recipe, device, cache)
    pipeline = best_pipeline(options.spacy_model)
    advance = stages.begin("Reading the texts", 0.08)
    analyses = list(_counted(analyse(gold, pipeline, cache), len(gold), advance))
    advance = stages.begin("Preparing vectors", 0.1)
    if reader is None:
        texts = chain((document.text for document in gold), raw_texts)
        open_texts = (text for text in texts if not options.twin or text_key(text) not in hidden)
        wanted = bool(labels_in(gold, schema)) or isinstance(recipe.spans, NeuralCrfRecipe)
        reader = _word_vectors(open_texts if wanted else (), recipe, options, pipeline, advance)
    shelf = Shelf.of(analyses, _counted(reader.read(analyses), len(gold), advance), reader.size)
    rest, held_out = shelf.only([not one for one in is_held_out]), shelf.only(is_held_out)

    manifest = Manifest(
        preset=options.preset,
        advanced=options.advanced,
        recipe=recipe,
        spacy_model=pipeline.name,
        seed=options.seed,
        libraries={name: version(name) for name in _LIBRARIES},
        fingerprint=fingerprint(gold, schema),
        trained_on=len(gold),
        held_out=len(held_out.analyses) if options.twin else 0,
        device=str(device),
    )
    shelves = {"on all the gold": shelf} | ({"for scoring": rest} if options.twin else {})
    priors = Calibrations.priors(recipe.keeps_all_spans, recipe.keeps_all_links)
    models = [
        Model(manifest, schema, pipeline, cache, reader, *parts, priors)
        for parts in _fitted(list(shelves.values()), schema, recipe, options, device, stages)
    ]
    if tuning:
        from mlcore.fine_tuning import fine_tuned

        models = [
            fine_tuned(
                one, own, tuning, device, stages.begin(f"Fine-tuning {aim}", 7 / len(models))
            )
            for one, (aim, own) in zip(models, shelves.items(), strict=True)
        ]
    model, scores = models[0], None
    for twin in models[1:]:
        advance = stages.begin("Scoring and calibrating", 0.04)
        readings = list(twin.reader.read(held_out.analyses)) if tuning else held_out.readings()
        calibrations, scores = assess(twin, readings, advance)
        model = dataclasses.replace(model, calibrations=calibrations)

    stages.begin("Saving", 0.02)
    links = model.relations.labels if model.relations else []
    labels = Labels(model.spans.types, tuple(dict.fromkeys(label.type.name for label in links)))
    notes = (
        *pipeline_notes(pipeline, options),
        *system_notes(recipe, options),
        *gold_notes(gold, [analysis.document for analysis in held_out.analyses], labels, schema),
    )
    manifest = replace(manifest, labels=labels, scores=scores, notes=notes)
    manifest = write_folder(folder, manifest, model.to_files())
    progress(1.0, "Done")
    return manifest


def _fitted(
    shelves: Sequence[Shelf],
    schema: Schema,
    recipe: Recipe,
    options: Options,
    device: torch.device,
    stages: Stages,
) -> Iterator[tuple[SpanModel, RelationModel | None]]:
    """Both networks for each shelf. The shelves are learnt side by side."""
    types = [span_type.name for span_type in schema.spans]
    fit_spans = partial(SpanModel.fit, types=types, recipe=recipe.spans, options=options)
    fit_relations = partial(
        RelationModel.fit, schema=schema, recipe=recipe.relations, seed=options.seed
    )

    def on_each(fit: Callable[..., T], advance: Advance) -> list[T]:
        def task(shelf: Shelf, own: Advance) -> T:
            return fit(shelf, device=device, advance=own)

        return side_by_side([partial(task, shelf) for shelf in shelves], advance)

    spans = on_each(fit_spans, stages.begin(LEARNING_SPANS, 0.42))
    relations = on_each(fit_relations, stages.begin("Learning relations", 0.3))
    return zip(spans, relations, strict=True)


def _checked_recipe(gold: Sequence[Document], schema: Schema, options: Options) -> Recipe:
    """Refuses at once what would otherwise fail after minutes of work."""
    recipe = recipe_for(options.preset, options.advanced, options.encoder)
    if len(gold) < MIN_DOCUMENTS:
        raise UserError(
            f"Training needs {MIN_DOCUMENTS} gold documents, and there are {len(gold)}. "
            f"Finish or import {MIN_DOCUMENTS - len(gold)} more."
        )
    spans = (span for document in gold for span in spans_of(document.items or ()))
    if not any(schema.span_type(span.type) for span in spans):
        raise UserError("The gold documents have no spans to learn from. Mark some first.")
    if options.word_vectors and not recipe.encoder:
        check_bin(options.word_vectors)
    if options.wordnet and recipe.keeps_all_spans:
        wordnet.opened(str(options.wordnet))
    return recipe


def _pretrained_reader(recipe: Recipe, device: torch.device, cache: Cache) -> Reader | None:
    if recipe.encoder is None:
        return None
    from mlcore.encoder.pretrained import pretrained_files

    files = pretrained_files(recipe.encoder.name, recipe.encoder.depth)
    return load_reader(files, recipe, device, cache)


def _word_vectors(
    texts: Iterable[str], recipe: Recipe, options: Options, pipeline: Pipeline, advance: Advance
) -> WordVectors:
    lines = _lines(texts, pipeline, advance)
    if options.word_vectors and lines:
        return WordVectors.from_bin(options.word_vectors, lines)
    assert isinstance(recipe.vectors, FastTextRecipe)
    return WordVectors.train(lines or [["none"]], recipe.vectors)


def _lines(texts: Iterable[str], pipeline: Pipeline, advance: Advance) -> list[list[str]]:
    """The words of each different text, until there are as many as the vectors can use."""
    known: set[bytes] = set()
    lines: list[list[str]] = []
    words = 0
    for text in texts:
        if (key := text_key(text)) not in known:
            known.add(key)
            for line in words_of(text, pipeline):
                lines.append(line)
                if (words := words + len(line)) >= TRAINING_WORDS:
                    return lines
                advance(0)
    return lines


def _counted(values: Iterable[T], total: int, advance: Advance) -> Iterator[T]:
    for done, value in enumerate(values):
        advance(done / total)
        yield value
