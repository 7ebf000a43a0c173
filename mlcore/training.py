"""Scores a twin that never saw the held-out documents, then saves a refit on all the gold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import torch
from msgspec.structs import replace

from mlcore.analysis.parsing import analyse, words_of
from mlcore.analysis.pipelines import Pipeline, best_pipeline
from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Item, spans_of
from mlcore.devices import choose_device
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.fingerprint import document_digest, fingerprint
from mlcore.holdout import held_out_keys, text_key
from mlcore.manifest import Labels, Manifest, write_folder
from mlcore.model import Model
from mlcore.presets import MIN_DOCUMENTS, PRESETS, Options, Recipe
from mlcore.progress import Advance, Stages
from mlcore.relations.classifier import RelationModel
from mlcore.relations.labels import labels_in
from mlcore.relations.vectors import TRAINING_WORDS, WordVectors, check_bin
from mlcore.schema import Schema
from mlcore.scoring import score
from mlcore.spans.crf import SpanExample, SpanModel

_LIBRARIES = ("fasttext-community", "python-crfsuite", "sklearn-crfsuite", "spacy", "torch")


def train(
    gold: Sequence[Document],
    schema: Schema,
    folder: Path,
    options: Options,
    *,
    raw_texts: Iterable[str] = (),
    progress: Callable[[float, str], None] = lambda fraction, stage: None,
) -> Manifest:
    """Train a model into `folder`. `raw_texts` only add to what the word vectors learn from."""
    # In an order of their own, so that the same gold always gives the same model.
    gold = sorted(
        (document for document in gold if document.items is not None),
        key=lambda document: document_digest(document, schema),
    )
    recipe = _checked_recipe(gold, schema, options)
    device = choose_device(options.device)
    hidden = held_out_keys(document.text for document in gold)

    stages = Stages(progress)
    advance = stages.begin("Reading the texts", 0.12)
    pipeline = best_pipeline(options.spacy_model)
    examples = _examples(gold, pipeline, advance)
    rest = [one for one in examples if text_key(one.analysis.document.text) not in hidden]
    held_out = [one.analysis for one in examples if text_key(one.analysis.document.text) in hidden]

    advance = stages.begin("Preparing word vectors", 0.06)
    vectors = None
    if labels_in(gold, schema):
        texts = (text for text in raw_texts if text_key(text) not in hidden)
        lines = _lines([example.analysis for example in rest], texts, pipeline, advance)
        if options.word_vectors:
            vectors = WordVectors.from_bin(options.word_vectors, lines)
        else:
            vectors = WordVectors.train(lines, recipe.vectors)

    manifest = Manifest(
        preset=options.preset,
        recipe=recipe,
        spacy_model=pipeline.name,
        seed=options.seed,
        libraries={name: version(name) for name in _LIBRARIES},
        fingerprint=fingerprint(gold, schema),
        trained_on=len(gold),
        held_out=len(held_out),
        device=str(device),
    )
    fitter = _Fitter(manifest, schema, pipeline, vectors, device, stages)
    twin = fitter.fit(rest, "for scoring", 0.35)
    advance = stages.begin("Scoring on held-out documents", 0.03)
    scores = score(_predictions(twin, held_out, advance), schema)
    model = fitter.fit(examples, "on all the gold", 0.42)

    stages.begin("Saving", 0.02)
    links = model.relations.labels if model.relations else []
    labels = Labels(model.spans.types, tuple(dict.fromkeys(label.type.name for label in links)))
    notes = (
        *_pipeline_notes(pipeline, options),
        *_gold_notes(gold, [analysis.document for analysis in held_out], labels, schema),
    )
    manifest = replace(manifest, labels=labels, scores=scores, notes=notes)
    manifest = write_folder(folder, manifest, model.to_files())
    progress(1.0, "Done")
    return manifest


@dataclass(frozen=True, slots=True)
class _Fitter:
    """All that the twin and the refit have in common."""

    manifest: Manifest
    schema: Schema
    pipeline: Pipeline
    vectors: WordVectors | None
    device: torch.device
    stages: Stages

    def fit(self, examples: Sequence[SpanExample], purpose: str, share: float) -> Model:
        recipe = self.manifest.recipe
        span_share = share / 2 if self.vectors else share
        advance = self.stages.begin(f"Learning spans {purpose}", span_share)
        types = [span_type.name for span_type in self.schema.spans]
        spans = SpanModel.fit(examples, types, recipe.spans, advance)
        relations = None
        if self.vectors:
            relations = RelationModel.fit(
                [example.analysis for example in examples],
                self.schema,
                self.vectors,
                recipe.relations,
                device=self.device,
                seed=self.manifest.seed,
                advance=self.stages.begin(f"Learning relations {purpose}", share - span_share),
            )
        return Model(self.manifest, self.schema, self.pipeline, spans, relations)


def _checked_recipe(gold: Sequence[Document], schema: Schema, options: Options) -> Recipe:
    """Refuses at once what would otherwise fail after minutes of work."""
    if options.preset not in PRESETS:
        raise UserError(f"There is no preset {options.preset!r}. Choose from {', '.join(PRESETS)}.")
    if len(gold) < MIN_DOCUMENTS:
        raise UserError(
            f"Training needs {MIN_DOCUMENTS} gold documents, and there are {len(gold)}. "
            f"Finish or import {MIN_DOCUMENTS - len(gold)} more."
        )
    spans = (span for document in gold for span in spans_of(document.items or ()))
    if not any(schema.span_type(span.type) for span in spans):
        raise UserError("The gold documents have no spans to learn from. Mark some first.")
    if options.word_vectors:
        check_bin(options.word_vectors)
    return PRESETS[options.preset]


def _examples(gold: Sequence[Document], pipeline: Pipeline, advance: Advance) -> list[SpanExample]:
    characters = sum(len(document.text) for document in gold)
    batches = analyse(gold, pipeline, lambda done: advance(done / characters))
    return [SpanExample.of(analysis) for batch in batches for analysis in batch]


def _lines(
    analyses: Sequence[Analysis], texts: Iterable[str], pipeline: Pipeline, advance: Advance
) -> list[list[str]]:
    """The words of each different text, until there are as many as the vectors can use."""
    known: set[bytes] = set()
    lines: list[list[str]] = []
    words = 0
    for text in chain((analysis.document.text for analysis in analyses), texts):
        if (key := text_key(text)) not in known:
            known.add(key)
            for line in words_of(text, pipeline):
                lines.append(line)
                if (words := words + len(line)) >= TRAINING_WORDS:
                    return lines
                advance(words / TRAINING_WORDS / 2)
    return lines


def _predictions(
    model: Model, analyses: Sequence[Analysis], advance: Advance
) -> Iterator[tuple[Document, Sequence[Item]]]:
    for index, analysis in enumerate(analyses):
        advance(index / len(analyses))
        yield analysis.document, model.suggest(analysis, model.schema)


def _pipeline_notes(pipeline: Pipeline, options: Options) -> Iterator[str]:
    if not pipeline.parses:
        missing = pipeline.name.startswith("blank:") and pipeline.name != options.spacy_model
        cause = "could not be found or downloaded" if missing else "has no parser"
        yield (
            f"No parser was available: the spaCy pipeline {options.spacy_model} {cause}. "
            "This model learnt from plain tokens and the words between the spans."
        )


def _gold_notes(
    gold: Sequence[Document], held_out: Sequence[Document], labels: Labels, schema: Schema
) -> Iterator[str]:
    def never_complete(names: Iterable[str]) -> str:
        return ", ".join(n for n in names if not any(one.is_complete_for(n) for one in gold))

    learnt = {*labels.spans, *labels.relations}
    if unseen := ", ".join(sorted(schema.type_names() - learnt)):
        yield f"The gold has no usable example of these types, so none is suggested: {unseen}."
    if names := never_complete(labels.spans):
        yield (
            "No gold document is complete for these types, so only phrases that are already "
            f"marked with them are suggested: {names}. "
            "Finishing a few documents will show the model what to leave unmarked."
        )
    if names := never_complete(labels.relations):
        yield (
            "No gold document is complete for these relations, so the model can name a given pair "
            f"with them but does not suggest them: {names}."
        )
    if not all(document.is_complete_for(name) for document in held_out for name in learnt):
        yield (
            "Some held-out gold is partial. A suggestion that it is silent on does not count as "
            "wrong, so precision and F1 are too high."
        )
