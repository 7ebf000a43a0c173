"""Finds and names the links between spans: one sCNN, with a class for pairs that have none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import torch
from torch import Tensor

from mlcore import learning
from mlcore.annotations import Span, spans_of
from mlcore.links import Link, is_allowed, is_symmetric
from mlcore.presets import RelationRecipe
from mlcore.progress import Advance
from mlcore.readings import Reading, Shelf
from mlcore.relations.decoding import links_are_exclusive
from mlcore.relations.labels import Label, classes_by_ends, examples_of, labels_in
from mlcore.relations.network import UNLINKED, PairCourse, SeparateCNN, Shape, probabilities
from mlcore.relations.pairs import PART_LENGTHS, Pairs
from mlcore.relations.tables import PairTables
from mlcore.schema import Schema

_SETTINGS_NAME = "relations.json"
_WEIGHTS_NAME = "relations.safetensors"
_LEAST_PROBABILITY = 0.1
_MOST_DROPOUT = 0.7


class _Settings(msgspec.Struct, frozen=True):
    labels: list[Label]
    exclusive: bool
    token_symbols: list[str]
    fact_symbols: list[str]
    vector_size: int
    input_dropout: float


@dataclass(frozen=True, slots=True)
class _Question:
    source: Span
    target: Span
    classes: Sequence[int]


@dataclass(frozen=True, slots=True)
class _Examples:
    tables: PairTables
    possible: Tensor
    permitted: Tensor
    tokens: int


class RelationModel:
    """The links that it gives have the network's own probability as their confidence."""

    def __init__(self, settings: _Settings, recipe: RelationRecipe) -> None:
        self.labels = settings.labels
        self.exclusive = settings.exclusive
        self._settings = settings
        self._recipe = recipe
        self._numbers = [
            {symbol: number for number, symbol in enumerate(symbols, start=1)}
            for symbols in (settings.token_symbols, settings.fact_symbols)
        ]
        self.network = SeparateCNN(
            Shape(
                vector_size=settings.vector_size,
                token_symbols=len(settings.token_symbols) + 1,
                fact_symbols=len(settings.fact_symbols) + 1,
                labels=len(settings.labels) + 1,
                part_lengths=PART_LENGTHS,
                token_size=recipe.token_size,
                filters=recipe.filters,
                hidden_size=recipe.hidden_size,
                parents=recipe.parents,
                input_dropout=settings.input_dropout,
                dropout=recipe.dropout,
            )
        )

    @classmethod
    def fit(
        cls,
        shelf: Shelf,
        schema: Schema,
        recipe: RelationRecipe,
        *,
        device: torch.device,
        seed: int,
        advance: Advance,
    ) -> Self | None:
        """None if the gold has no link that the schema allows."""
        documents = [analysis.document for analysis in shelf.analyses]
        if not (labels := labels_in(documents, schema)):
            return None
        examples = _examples(shelf, labels, schema, advance)
        links = int((~examples.permitted[:, UNLINKED]).sum())
        settings = _Settings(
            labels,
            links_are_exclusive(documents, schema),
            examples.tables.token_symbols.common(most=2000, least_uses=8),
            examples.tables.facts.common(most=2000, least_uses=3),
            shelf.vectors.shape[1],
            min(recipe.input_dropout + recipe.scarce_links / max(links, 1), _MOST_DROPOUT),
        )
        with learning.seeded(seed):
            model = cls(settings, recipe)
        model.network.input.adapt(shelf.sample())
        model.network.to(device).eval()
        if course := model._course_of(examples, seed):

            def loss_of(pairs: Tensor) -> Tensor:
                loss = course.loss_on(pairs, lambda rows: shelf.vectors[rows].to(device))
                return loss / len(pairs)

            learning.fit(
                model.network,
                loss_of,
                course.batches(recipe.batch_size),
                steps=recipe.schedule.steps(course.epoch_size / recipe.batch_size),
                learning_rate=recipe.schedule.learning_rate,
                decay=recipe.schedule.decay,
                advance=advance,
            )
        return model

    def course(self, shelf: Shelf, schema: Schema, seed: int) -> PairCourse | None:
        """None if the gold rules nothing out, as when partial gold has one type of link."""
        return self._course_of(_examples(shelf, self.labels, schema, lambda _: None), seed)

    def find_links(self, reading: Reading, spans: Sequence[Span], schema: Schema) -> list[Link]:
        """The likeliest link for each two spans of a sentence, if any is at all likely."""
        pairs = Pairs(reading.analysis, spans)
        classes = classes_by_ends(self.labels, schema)
        questions = [
            _Question(source, target, (UNLINKED, *classes[source.type, target.type]))
            for one, other in pairs.nearby()
            for source, target in ((one, other), (other, one))
            if (source.type, target.type) in classes
        ]
        findable = torch.tensor([False, *(not label.partial for label in self.labels)])
        peaks, numbers = (self._answer(reading, pairs, questions) * findable).max(dim=1)
        best: dict[frozenset[str], Link] = {}
        for index in peaks.argsort(stable=True).tolist():
            if (probability := float(peaks[index])) >= _LEAST_PROBABILITY:
                link = self._link(questions[index], int(numbers[index]), probability, schema)
                best[frozenset((link.source.id, link.target.id))] = link
        return list(best.values())

    def name_links(
        self,
        reading: Reading,
        spans: Sequence[Span],
        given: Iterable[tuple[Span, Span]],
        schema: Schema,
    ) -> list[Link]:
        """One link for each given pair, in its direction, unless the schema allows none."""
        shown = classes_by_ends(self.labels, schema)
        questions = []
        for source, target in given:
            classes = shown.get((source.type, target.type)) or [
                number
                for number, label in enumerate(self.labels, start=1)
                if is_allowed(label.type, source.type, target.type, schema)
            ]
            if classes:
                questions.append(_Question(source, target, classes))
        peaks, numbers = self._answer(reading, Pairs(reading.analysis, spans), questions).max(dim=1)
        answers = zip(questions, numbers.tolist(), peaks.tolist(), strict=True)
        return [self._link(*answer, schema) for answer in answers]

    def _answer(self, reading: Reading, pairs: Pairs, questions: Sequence[_Question]) -> Tensor:
        """The probability of each class, for each question."""
        possible = _mask([question.classes for question in questions], self.labels)
        if not questions or not reading.analysis.tokens:
            return possible / possible.sum(dim=1, keepdim=True)
        tables = PairTables()
        tables.add(pairs, 1, [pairs.describe(one.source, one.target) for one in questions])
        vectors = torch.nn.functional.pad(reading.vectors, (0, 0, 1, 0))
        return probabilities(self.network, tables.inputs(*self._numbers), vectors, possible)

    def _link(self, question: _Question, number: int, probability: float, schema: Schema) -> Link:
        kind = self.labels[number - 1].type
        return Link(kind, question.source, question.target, is_symmetric(kind, schema), probability)

    def _course_of(self, examples: _Examples, seed: int) -> PairCourse | None:
        if not examples.tables.size:
            return None
        return PairCourse(
            self.network,
            examples.tables.inputs(*self._numbers),
            examples.possible,
            examples.permitted,
            tokens=examples.tokens,
            negatives=self._recipe.negatives,
            smoothing=self._recipe.smoothing,
            seed=seed,
        )

    def to_files(self) -> dict[str, bytes]:
        return {
            _SETTINGS_NAME: msgspec.json.encode(self._settings),
            _WEIGHTS_NAME: learning.saved_weights(self.network),
        }

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], recipe: RelationRecipe, device: torch.device
    ) -> Self:
        model = cls(msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings), recipe)
        learning.load_weights(model.network, files[_WEIGHTS_NAME], device)
        return model


def _examples(shelf: Shelf, labels: Sequence[Label], schema: Schema, advance: Advance) -> _Examples:
    tables = PairTables()
    possible, permitted = [], []
    for first_row, analysis in shelf:
        pairs = Pairs(analysis, spans_of(analysis.document.items or ()))
        own = list(examples_of(pairs, labels, schema))
        tables.add(pairs, first_row, [pairs.describe(one.source, one.target) for one in own])
        possible.append(_mask([example.possible for example in own], labels))
        permitted.append(_mask([example.permitted for example in own], labels))
        advance(0)
    tokens = sum(len(analysis.tokens) for analysis in shelf.analyses)
    return _Examples(tables, torch.cat(possible), torch.cat(permitted), tokens)


def _mask(rows: Sequence[Sequence[int]], labels: Sequence[Label]) -> Tensor:
    mask = torch.zeros(len(rows), len(labels) + 1, dtype=torch.bool)
    places = [index for index, row in enumerate(rows) for _ in row]
    mask[places, [number for row in rows for number in row]] = True
    return mask
