"""A row of a paper's table, and what running it needs."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mlcore.analysis.cache import Cache
from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.model import Model, load_model
from mlcore.recipes.options import Options
from mlcore.recipes.systems import Advanced
from mlcore.schema import Schema
from mlcore.training.train import train

Figures = dict[str, float]


@dataclass(frozen=True, slots=True)
class Workbench:
    cache: Cache

    def train(
        self, gold: Sequence[Document], schema: Schema, values: dict[str, str], twin: bool = False
    ) -> Model:
        """The papers' systems use no threshold, so they need no twin to choose one."""
        advanced = msgspec.convert(values, Advanced)
        wordnet = os.environ.get("GLOSSATOR_WORDNET")
        if advanced.spans and not wordnet:
            raise UserError("NTNU's systems need GLOSSATOR_WORDNET, a folder of WordNet's files.")
        options = Options(
            preset="classic",
            advanced=advanced,
            wordnet=Path(wordnet) if wordnet else None,
            twin=twin,
        )
        with tempfile.TemporaryDirectory() as folder:
            train(gold, schema, Path(folder), options, cache=self.cache)
            return load_model(Path(folder), cache=self.cache)


@dataclass(frozen=True, slots=True)
class Row:
    table: str
    name: str
    theirs: Mapping[str, float]
    run: Callable[[Workbench], Figures]

    @property
    def key(self) -> str:
        return f"{self.table}: {self.name}"
