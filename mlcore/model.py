"""A trained model: loading it from its folder, and annotating texts with it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from safetensors import SafetensorError

from mlcore.analysis.parsing import analyse
from mlcore.analysis.pipelines import Pipeline, load_pipeline
from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Item, spans_of
from mlcore.devices import choose_device
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.links import links_of, suggested_items
from mlcore.manifest import MANIFEST_NAME, DamagedModelError, Manifest, read_files, read_manifest
from mlcore.relations.classifier import RelationModel
from mlcore.schema import Schema
from mlcore.spans.crf import SpanModel

Given = Literal["spans", "pairs"]

_SCHEMA_NAME = "schema.json"


@dataclass(frozen=True, slots=True)
class Model:
    """`schema` is the one it was trained with. `relations` is None if the gold had none.

    One thread at a time may use a model.
    """

    manifest: Manifest
    schema: Schema
    pipeline: Pipeline
    spans: SpanModel
    relations: RelationModel | None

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
        analyses = (one for batch in analyse(documents, self.pipeline) for one in batch)
        return (self.suggest(analysis, current, given) for analysis in analyses)

    def suggest(
        self, analysis: Analysis, schema: Schema, given: Given | None = None
    ) -> tuple[Item, ...]:
        """The suggestions for one document that is already analysed."""
        items = analysis.document.items or ()
        types = {span_type.name for span_type in schema.spans}
        spans = spans_of(items) if given else self.spans.predict(analysis, types)
        if self.relations is None:
            links = []
        elif given == "pairs":
            pairs = dict.fromkeys((link.source, link.target) for link in links_of(items, schema))
            links = self.relations.name_links(analysis, spans, pairs, schema)
        else:
            links = self.relations.find_links(analysis, spans, schema)
        return suggested_items(spans, links, schema)

    def to_files(self) -> dict[str, bytes]:
        files = {_SCHEMA_NAME: msgspec.json.encode(self.schema)} | self.spans.to_files()
        return files | self.relations.to_files() if self.relations else files


def load_model(folder: Path, device: str = "auto") -> Model:
    manifest = read_manifest(folder)
    files = read_files(folder, manifest)
    chosen = choose_device(device)
    try:
        schema = msgspec.json.decode(files[_SCHEMA_NAME], type=Schema)
        spans = SpanModel.from_files(files)
        relations = None
        if manifest.labels.relations:
            relations = RelationModel.from_files(files, manifest.recipe.relations, chosen)
    except (KeyError, ValueError, RuntimeError, SafetensorError) as error:
        # The files match their checksums, so it is the manifest that does not describe them.
        raise DamagedModelError(folder, MANIFEST_NAME) from error
    return Model(manifest, schema, load_pipeline(manifest.spacy_model), spans, relations)
