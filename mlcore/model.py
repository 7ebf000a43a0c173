"""A trained model: loading it from its folder, and annotating texts with it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

import msgspec
import torch
from safetensors import SafetensorError

from mlcore.analysis.cache import NO_CACHE, Cache
from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import Pipeline, load_pipeline
from mlcore.analysis.readings import Reader, Reading
from mlcore.analysis.word_vectors import WordVectors
from mlcore.annotations import Item, Span, spans_of
from mlcore.batches import batches
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.links import Link, links_of, suggested_items
from mlcore.networks.devices import choose_device, one_thread
from mlcore.recipes.settings import Recipe
from mlcore.relations.classifier import RelationModel
from mlcore.relations.decoding import choose_links, own_evidence, rated, with_evidence
from mlcore.saved.manifest import (
    MANIFEST_NAME,
    DamagedModelError,
    Manifest,
    read_files,
    read_manifest,
)
from mlcore.schema import Schema
from mlcore.spans.decoding import Candidate, choose_spans
from mlcore.spans.model import SpanModel
from mlcore.suggesting.calibration import Calibrations, Guess
from mlcore.suggesting.hints import Advice, Hints, LinkHint, link_hints, nested_types, span_hints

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
        groups = _batches(self._read(documents, current, given))
        return chain.from_iterable(self._suggest(one, current, given) for one in groups)

    def advise(self, documents: Iterable[Document], schema: Schema) -> Iterator[Advice]:
        """What `annotate` suggests for each document, with the runners-up."""
        groups = _batches(self._read(documents, schema, None))
        return chain.from_iterable(self._advise(one, schema) for one in groups)

    def links_near(
        self, document: Document, ids: Collection[str], schema: Schema
    ) -> tuple[list[Link], list[LinkHint]]:
        """The links between the document's spans, in the sentences of those with these ids."""
        if not (ids and self._finds_links(schema)):
            return [], []
        (reading,) = self._read([document], schema, "spans")
        analysis, spans = reading.analysis, spans_of(document.items or ())
        places = {
            s.id: analysis.sentence_number(analysis.covering(s.start, s.end).start) for s in spans
        }
        wanted = {places[key] for key in ids}
        with one_thread():
            return self._judge(reading, [s for s in spans if places[s.id] in wanted], schema)

    def span_guesses(
        self, readings: Sequence[Reading], schema: Schema
    ) -> list[list[Guess[Candidate]]]:
        return self.spans.guesses(readings, {span_type.name for span_type in schema.spans})

    def link_guesses(
        self, reading: Reading, spans: Sequence[Span], schema: Schema
    ) -> list[Guess[Link]]:
        if self.relations is None or not self._finds_links(schema):
            return []
        return with_evidence(self.relations.judge(reading, spans, schema, hinted=False)[0])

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

    def _read(
        self, documents: Iterable[Document], schema: Schema, given: Given | None
    ) -> Iterable[Reading]:
        parse = self._finds_links(schema) or (self.spans.needs_parse and not given)
        return self.reader.read(analyse(documents, self.pipeline, self.cache, parse=parse))

    @one_thread()
    def _advise(self, readings: Sequence[Reading], schema: Schema) -> list[Advice]:
        calibration, nestings, advice = self.calibrations.spans, self.spans.nestings, []
        for reading, guesses in zip(readings, self.span_guesses(readings, schema), strict=True):
            spans = choose_spans(reading.analysis, guesses, calibration, nestings)
            links, named = self._judge(reading, spans, schema)
            candidates = span_hints(reading.analysis, guesses, calibration)
            hints = Hints(candidates, named, nested_types(nestings))
            advice.append(Advice(suggested_items(spans, links, schema), hints))
        return advice

    def _judge(
        self, reading: Reading, spans: Sequence[Span], schema: Schema
    ) -> tuple[list[Link], list[LinkHint]]:
        if self.relations is None or not self._finds_links(schema):
            return [], []
        found, named = self.relations.judge(reading, spans, schema)
        guesses = with_evidence(found)
        links = choose_links(guesses, self.calibrations.links, self.exclusive_links, schema)
        return links, link_hints(named)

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
        return self.relations is not None and schema.has_links()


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
    return batches(readings, lambda reading: len(reading.vectors) + 1, _TOKENS_AT_ONCE)
