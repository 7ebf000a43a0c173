"""Reading the gold once, and fitting networks to all of it or to parts."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Self, TypeVar

import torch

from mlcore.analysis import wordnet
from mlcore.analysis.cache import Cache
from mlcore.analysis.parsing import analyse, words_of
from mlcore.analysis.pipelines import Pipeline, best_pipeline
from mlcore.analysis.readings import Reader, Shelf
from mlcore.analysis.word_vectors import TRAINING_WORDS, WordVectors, check_bin
from mlcore.annotations import spans_of
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.model import Model, load_reader
from mlcore.networks.devices import choose_device, side_by_side
from mlcore.networks.losses import Recorder
from mlcore.progress import Advance, Stages
from mlcore.recipes.options import Options
from mlcore.recipes.presets import MIN_DOCUMENTS
from mlcore.recipes.settings import FastTextRecipe, NeuralCrfRecipe, Recipe
from mlcore.recipes.systems import recipe_for
from mlcore.relations.classifier import RelationModel
from mlcore.relations.labels import labels_in
from mlcore.saved.manifest import Manifest, library_versions
from mlcore.schema import Schema
from mlcore.spans.model import SpanModel
from mlcore.suggesting.calibration import Calibrations
from mlcore.training.fingerprint import document_digest
from mlcore.training.holdout import text_key

T = TypeVar("T")

LEARNING_SPANS = "Learning spans"


@dataclass(frozen=True, slots=True)
class Groundwork:
    """The gold on a shelf, and all that the models which are fitted to it share."""

    shelf: Shelf
    schema: Schema
    options: Options
    recipe: Recipe
    device: torch.device
    pipeline: Pipeline
    reader: Reader
    cache: Cache

    @classmethod
    def of(
        cls,
        gold: Sequence[Document],
        schema: Schema,
        options: Options,
        recipe: Recipe,
        *,
        cache: Cache,
        raw_texts: Iterable[str],
        hidden: Collection[bytes],
        stages: Stages,
    ) -> Self:
        """Word vectors do not learn from the texts whose keys are `hidden`."""
        device = choose_device(options.device)
        # First, since it is what most often fails.
        stages.begin("Getting the encoder" if recipe.encoder else "Starting", 0.04)
        reader = _pretrained_reader(recipe, device, cache)
        pipeline = best_pipeline(options.spacy_model)
        advance = stages.begin("Reading the texts", 0.08)
        analyses = list(_counted(analyse(gold, pipeline, cache), len(gold), advance))
        advance = stages.begin("Preparing vectors", 0.1)
        if reader is None:
            texts = chain((document.text for document in gold), raw_texts)
            open_texts = (text for text in texts if text_key(text) not in hidden)
            wanted = bool(labels_in(gold, schema)) or isinstance(recipe.spans, NeuralCrfRecipe)
            reader = _word_vectors(open_texts if wanted else (), recipe, options, pipeline, advance)
        shelf = Shelf.of(analyses, _counted(reader.read(analyses), len(gold), advance), reader.size)
        return cls(shelf, schema, options, recipe, device, pipeline, reader, cache)

    @property
    def manifest(self) -> Manifest:
        return Manifest(
            preset=self.options.preset,
            advanced=self.options.advanced,
            recipe=self.recipe,
            spacy_model=self.pipeline.name,
            seed=self.options.seed,
            libraries=library_versions(),
            device=str(self.device),
        )

    def fitted(self, shelves: Sequence[Shelf], stages: Stages, recorder: Recorder) -> list[Model]:
        """A model for each shelf, not yet calibrated. The shelves are learnt side by side."""
        schema, recipe, options = self.schema, self.recipe, self.options
        types = [span_type.name for span_type in schema.spans]
        fit_spans = partial(SpanModel.fit, types=types, recipe=recipe.spans, options=options)
        fit_relations = partial(
            RelationModel.fit, schema=schema, recipe=recipe.relations, seed=options.seed
        )

        def on_each(name: str, fit: Callable[..., T], advance: Advance) -> list[T]:
            def task(shelf: Shelf, own: Advance) -> T:
                with recorder.recording(name, twin=shelf is not self.shelf):
                    return fit(shelf, device=self.device, advance=own)

            return side_by_side([partial(task, shelf) for shelf in shelves], advance)

        spans = on_each("Spans", fit_spans, stages.begin(LEARNING_SPANS, 0.42))
        relations = on_each("Relations", fit_relations, stages.begin("Learning relations", 0.3))
        priors = Calibrations.priors(recipe.keeps_all_spans, recipe.keeps_all_links)
        return [
            Model(self.manifest, schema, self.pipeline, self.cache, self.reader, *parts, priors)
            for parts in zip(spans, relations, strict=True)
        ]


def in_own_order(gold: Iterable[Document], schema: Schema) -> list[Document]:
    """So that the same gold always gives the same model."""
    annotated = (document for document in gold if document.items is not None)
    return sorted(annotated, key=lambda document: document_digest(document, schema))


def checked_recipe(gold: Sequence[Document], schema: Schema, options: Options) -> Recipe:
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
