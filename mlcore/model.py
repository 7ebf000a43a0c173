"""A trained model: loading it from its folder, and annotating texts with it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

import msgspec
import torch
from safetensors import SafetensorError

from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import Pipeline, load_pipeline
from mlcore.annotations import Item, Span, spans_of
from mlcore.cache import NO_CACHE, Cache
from mlcore.calibration import Calibrations, Guess
from mlcore.devices import choose_device, one_thread
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.links import Link, links_of, suggested_items
from mlcore.manifest import MANIFEST_NAME, DamagedModelError, Manifest, read_files, read_manifest
from mlcore.readings import Reader, Reading
from mlcore.recipes import Recipe
from mlcore.relations.classifier import RelationModel
from mlcore.relations.decoding import choose_links, own_evidence, rated, with_evidence
from mlcore.schema import Schema
from mlcore.spans.decoding import Candidate, choose_spans
from mlcore.spans.model import SpanModel
from mlcore.word_vectors import WordVectors

Given = Literal["spans", "pairs"]

_SCHEMA_NAME = "schema.json"
_CALIBRATIONS_NAME = "calibrations.json"
_TOKENS_AT_ONCE = 1500


@dataclass(frozen=True, slots=True)
class Model:
    """`schema` is the one it was trained with. `relations` is None if the gold had none.

    One thread at a time may use a model.
    """

    manifest: Manifest
    schema: Schema
    pipeline: Pipeline
    cache: Cache
    reader: Reader
    spans: SpanModel
    relations: RelationModel | None
    calibrations: Calibrations

    def annotate(
        self,
        documents: Iterable[Document],
        schema: Schema | None = None,
        given: Given | None = None,
    ) -> Iterator[tuple[Item, ...]]:
        """The suggestions for each document, in order, which obey `schema`.

        A document's own items are ignored, except its spans, or its spans and the pairs that
        it links, when they are `given`.
        """
        if given == "pairs" and self.relations is None:
            raise UserError(
                "This model cannot name pairs, because its gold had no relations. "
                "Mark some, and train again."
            )
        current = self.schema if schema is None else schema
        parse = self._finds_links(current) or (self.spans.needs_parse and not given)
        readings = self.reader.read(analyse(documents, self.pipeline, self.cache, parse=parse))
        return chain.from_iterable(self._suggest(one, current, given) for one in _batches(readings))

    def span_guesses(
        self, readings: Sequence[Reading], schema: Schema
    ) -> list[list[Guess[Candidate]]]:
        return self.spans.guesses(readings, {span_type.name for span_type in schema.spans})

    def link_guesses(
        self, reading: Reading, spans: Sequence[Span], schema: Schema
    ) -> list[Guess[Link]]:
        if self.relations is None or not self._finds_links(schema):
            return []
        return with_evidence(self.relations.find_links(reading, spans, schema))

    def name_guesses(self, reading: Reading, schema: Schema) -> list[Guess[Link]]:
        """A type for each pair that the document links."""
        if self.relations is None:
            return []
        items = reading.analysis.document.items or ()
        pairs = dict.fromkeys((link.source, link.target) for link in links_of(items, schema))
        links = self.relations.name_links(reading, spans_of(items), pairs, schema)
        return [Guess(link, own_evidence(link)) for link in links]

    @property
    def exclusive_links(self) -> bool:
        return self.relations is not None and self.relations.exclusive

    def to_files(self) -> dict[str, bytes]:
        files = {
            _SCHEMA_NAME: msgspec.json.encode(self.schema),
            _CALIBRATIONS_NAME: msgspec.json.encode(self.calibrations),
        }
        parts = (self.reader, self.spans, self.relations)
        return files | {k: v for part in parts if part for k, v in part.to_files().items()}

    @one_thread()
    def _suggest(
        self, readings: Sequence[Reading], schema: Schema, given: Given | None
    ) -> list[tuple[Item, ...]]:
        if given:
            found = [spans_of(reading.analysis.document.items or ()) for reading in readings]
        else:
            found = [
                choose_spans(one.analysis, guesses, self.calibrations.spans, self.spans.nestings)
                for one, guesses in zip(readings, self.span_guesses(readings, schema), strict=True)
            ]
        return [
            suggested_items(spans, self._links(reading, spans, schema, given), schema)
            for reading, spans in zip(readings, found, strict=True)
        ]

    def _links(
        self, reading: Reading, spans: Sequence[Span], schema: Schema, given: Given | None
    ) -> list[Link]:
        if given == "pairs":
            return rated(self.name_guesses(reading, schema), self.calibrations.names)
        calibration = self.calibrations.given_links if given else self.calibrations.links
        guesses = self.link_guesses(reading, spans, schema)
        return choose_links(guesses, calibration, self.exclusive_links, schema)

    def _finds_links(self, schema: Schema) -> bool:
        has_links = bool(schema.relations) or any(span.roles for span in schema.spans)
        return self.relations is not None and has_links


def load_model(folder: Path, device: str = "auto", cache: Cache = NO_CACHE) -> Model:
    manifest = read_manifest(folder)
    files = read_files(folder, manifest)
    chosen, recipe = choose_device(device), manifest.recipe
    try:
        schema = msgspec.json.decode(files[_SCHEMA_NAME], type=Schema)
        calibrations = msgspec.json.decode(files[_CALIBRATIONS_NAME], type=Calibrations)
        reader = load_reader(files, recipe, chosen, cache)
        spans = SpanModel.from_files(files, recipe.spans, chosen)
        relations = None
        if manifest.labels.relations:
            relations = RelationModel.from_files(files, recipe.relations, chosen)
    except (KeyError, ValueError, RuntimeError, SafetensorError) as error:
        # The files match their checksums, so it is the manifest that does not describe them.
        raise DamagedModelError(folder, MANIFEST_NAME) from error
    pipeline = load_pipeline(manifest.spacy_model)
    return Model(manifest, schema, pipeline, cache, reader, spans, relations, calibrations)


def load_reader(
    files: Mapping[str, bytes], recipe: Recipe, device: torch.device, cache: Cache
) -> Reader:
    if recipe.encoder is None:
        return WordVectors.from_files(files)
    from mlcore.encoder.reader import EncoderReader  # transformers takes seconds to import.

    return EncoderReader(files, device, cache, rounded=recipe.encoder.tuning is None)


def _batches(readings: Iterable[Reading]) -> Iterator[list[Reading]]:
    batch, size = [], 0
    for reading in readings:
        batch.append(reading)
        if (size := size + len(reading.vectors) + 1) >= _TOKENS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
