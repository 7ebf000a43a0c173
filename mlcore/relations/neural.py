"""Scores pairs of spans with one network, or with one that finds links and one that names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import msgspec
import torch
from torch import Tensor, nn

from mlcore.analysis.readings import Reading, Shelf
from mlcore.networks import learning
from mlcore.progress import Advance, portion
from mlcore.recipes.settings import RelationRecipe
from mlcore.relations.labels import Examples, Question, class_mask
from mlcore.relations.network import UNLINKED, PairCourse, PairNetwork, Shape, probabilities
from mlcore.relations.pairs import PART_LENGTHS, Pairs
from mlcore.relations.tables import PairTables

_SETTINGS_NAME = "pairs.json"
_WEIGHTS_NAME = "pairs.safetensors"
_MOST_DROPOUT = 0.7


class _Settings(msgspec.Struct, frozen=True):
    classes: int
    token_symbols: list[str]
    fact_symbols: list[str]
    vector_size: int
    input_dropout: float
    two_step: bool


@dataclass(frozen=True, slots=True)
class _Lessons:
    tables: PairTables
    possible: Tensor
    permitted: Tensor
    tokens: int


class NetworkScorer:
    def __init__(self, settings: _Settings, recipe: RelationRecipe) -> None:
        self._settings = settings
        self._recipe = recipe
        self._numbers = [
            {symbol: number for number, symbol in enumerate(symbols, start=1)}
            for symbols in (settings.token_symbols, settings.fact_symbols)
        ]
        shape = Shape(
            vector_size=settings.vector_size,
            token_symbols=len(settings.token_symbols) + 1,
            fact_symbols=len(settings.fact_symbols) + 1,
            labels=settings.classes,
            part_lengths=PART_LENGTHS[recipe.input],
            token_size=recipe.token_size,
            filters=recipe.filters,
            hidden_size=recipe.hidden_size,
            parents=recipe.parents,
            input_dropout=settings.input_dropout,
            dropout=recipe.dropout,
            lstm_size=recipe.lstm_size,
            attention_size=recipe.attention_size,
            context_attention=recipe.context_attention,
        )
        self._networks = [PairNetwork(shape) for _ in range(1 + settings.two_step)]
        self._all = nn.ModuleList(self._networks)

    @classmethod
    def fit(
        cls,
        shelf: Shelf,
        examples: Examples,
        classes: int,
        recipe: RelationRecipe,
        *,
        device: torch.device,
        seed: int,
        advance: Advance,
    ) -> Self:
        lessons = _lessons(examples, classes, recipe)
        links = int((~lessons.permitted[:, UNLINKED]).sum())
        settings = _Settings(
            classes,
            lessons.tables.token_symbols.common(most=2000, least_uses=8),
            lessons.tables.facts.common(most=2000, least_uses=3),
            shelf.vectors.shape[1],
            min(recipe.input_dropout + recipe.scarce_links / max(links, 1), _MOST_DROPOUT),
            two_step=recipe.two_step and links < lessons.tables.size,
        )
        with learning.seeded(seed):
            model = cls(settings, recipe)
        for network in model._networks:
            network.input.adapt(shelf.sample())
        model._all.to(device).eval()
        courses = model._courses(lessons, seed)
        for index, course in enumerate(courses):
            learning.fit(
                course.network,
                partial(_mean_loss, course, shelf.vectors, device),
                course.batches(recipe.batch_size),
                steps=recipe.schedule.steps(course.epoch_size / recipe.batch_size),
                learning_rate=recipe.schedule.learning_rate,
                decay=recipe.schedule.decay,
                advance=portion(advance, index, len(courses)),
            )
        return model

    def courses(self, examples: Examples, seed: int) -> list[PairCourse]:
        """None at all if the gold rules nothing out, as when partial gold has one type of link."""
        return self._courses(_lessons(examples, self._settings.classes, self._recipe), seed)

    def probabilities(
        self, reading: Reading, pairs: Pairs, questions: Sequence[Question], possible: Tensor
    ) -> Tensor:
        tables = PairTables(self._recipe)
        tables.add(pairs, 1, questions)
        if not tables.has_tokens:  # Given spans may hold no word.
            return possible / possible.sum(dim=1, keepdim=True)
        inputs = tables.inputs(*self._numbers)
        vectors = nn.functional.pad(reading.vectors, (0, 0, 1, 0))
        chances = probabilities(self._networks[0], inputs, vectors, possible)
        if not self._settings.two_step:
            return chances
        unlinked = chances[:, :1]
        names = probabilities(self._networks[1], inputs, vectors, _without_unlinked(possible))
        return torch.cat([unlinked, (1 - unlinked) * names[:, 1:]], dim=1)

    def _courses(self, lessons: _Lessons, seed: int) -> list[PairCourse]:
        if not lessons.tables.has_tokens:
            return []
        whole = PairCourse(
            self._networks[0],
            lessons.tables.inputs(*self._numbers),
            lessons.possible,
            lessons.permitted,
            tokens=lessons.tokens,
            # The paper's share of negatives has already been taken.
            negatives=lessons.tables.size if self._recipe.paper else self._recipe.negatives,
            smoothing=self._recipe.smoothing,
            seed=seed,
        )
        if not self._settings.two_step:
            return [whole]
        linked = ~whole.permitted[:, UNLINKED]
        types = _without_unlinked(whole.possible)
        # The first network may give a link any type at no cost, so it learns only to find them.
        finding = replace(whole, permitted=torch.where(linked[:, None], types, whole.permitted))
        naming = replace(
            whole,
            network=self._networks[1],
            inputs=whole.inputs.pairs(linked),
            possible=types[linked],
            permitted=whole.permitted[linked],
        )
        return [finding, naming] if linked.any() else [finding]

    def to_files(self) -> dict[str, bytes]:
        return {
            _SETTINGS_NAME: msgspec.json.encode(self._settings),
            _WEIGHTS_NAME: learning.saved_weights(self._all),
        }

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], recipe: RelationRecipe, device: torch.device
    ) -> Self:
        model = cls(msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings), recipe)
        learning.load_weights(model._all, files[_WEIGHTS_NAME], device)
        return model


def _lessons(examples: Examples, classes: int, recipe: RelationRecipe) -> _Lessons:
    tables = PairTables(recipe)
    possible, permitted, tokens = [], [], 0
    for first_row, pairs, own in examples:
        tables.add(pairs, first_row, own)
        possible.append(class_mask([example.possible for example in own], classes))
        permitted.append(class_mask([example.permitted for example in own], classes))
        tokens += len(pairs.analysis.tokens)
    return _Lessons(tables, torch.cat(possible), torch.cat(permitted), tokens)


def _mean_loss(course: PairCourse, vectors: Tensor, device: torch.device, pairs: Tensor) -> Tensor:
    return course.loss_on(pairs, lambda rows: vectors[rows].to(device)) / len(pairs)


def _without_unlinked(possible: Tensor) -> Tensor:
    return possible & (torch.arange(possible.shape[1]) != UNLINKED)
