"""Finds and names the links between spans: one sCNN, with a class for pairs that have none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import safetensors.torch
import torch

from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span, spans_of
from mlcore.links import Link, is_allowed, is_symmetric, within_role_limits
from mlcore.presets import RelationRecipe
from mlcore.progress import Advance
from mlcore.relations import network
from mlcore.relations.encoding import Encoder, common_token_symbols
from mlcore.relations.labels import (
    UNLINKED,
    Label,
    classes_by_ends,
    examples_of,
    labels_in,
)
from mlcore.relations.pairs import PART_LENGTHS, Pairs
from mlcore.relations.vectors import WordVectors
from mlcore.schema import Schema

_SETTINGS_NAME = "relations.json"
_WEIGHTS_NAME = "relations.safetensors"
_LARGEST_BATCH = 128


class _Settings(msgspec.Struct, frozen=True):
    labels: list[Label]
    token_symbols: list[str]
    fact_symbols: list[str]


@dataclass(frozen=True, slots=True)
class _Question:
    source: Span
    target: Span
    classes: Sequence[int]


class RelationModel:
    def __init__(self, settings: _Settings, vectors: WordVectors, recipe: RelationRecipe) -> None:
        self.labels = settings.labels
        self._settings = settings
        self._vectors = vectors
        self._recipe = recipe
        self._network = network.SeparateCNN(
            network.Shape(
                vector_size=vectors.size,
                token_symbols=len(settings.token_symbols) + 1,
                fact_symbols=len(settings.fact_symbols) + 1,
                labels=len(settings.labels) + 1,
                part_lengths=PART_LENGTHS,
                token_size=recipe.token_size,
                filters=recipe.filters,
                hidden_size=recipe.hidden_size,
                dropout=recipe.dropout,
            )
        )

    @classmethod
    def fit(
        cls,
        analyses: Sequence[Analysis],
        schema: Schema,
        vectors: WordVectors,
        recipe: RelationRecipe,
        *,
        device: torch.device,
        seed: int,
        advance: Advance,
    ) -> Self | None:
        """None if the gold has no link that the schema allows."""
        labels = labels_in([analysis.document for analysis in analyses], schema)
        if not labels:
            return None
        examples, descriptions = [], []
        for analysis in analyses:
            pairs = Pairs(analysis, spans_of(analysis.document.items or ()))
            own = list(examples_of(pairs, labels, schema))
            examples.extend(own)
            descriptions.append([pairs.describe(one.source, one.target) for one in own])
            advance(0)
        facts = {fact for own in descriptions for pair in own for fact in pair.facts}
        settings = _Settings(labels, common_token_symbols(analyses), sorted(facts))
        encoder = Encoder(vectors, settings.token_symbols, settings.fact_symbols)
        for analysis, described in zip(analyses, descriptions, strict=True):
            encoder.add(analysis, described)
            advance(0)
        targets = network.Targets(
            possible=_mask([example.possible for example in examples], labels),
            permitted=_mask([example.permitted for example in examples], labels),
        )

        # A small project needs more epochs than the recipe's, and a large one larger batches.
        work = recipe.epochs * len(examples)
        steps = min(max(work // recipe.batch_size, recipe.least_steps), recipe.most_steps)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            model = cls(settings, vectors, recipe)
            network.fit(
                model._network.to(device),
                encoder.inputs(),
                targets,
                steps=steps,
                batch_size=min(max(work // steps, recipe.batch_size), _LARGEST_BATCH),
                learning_rate=recipe.learning_rate,
                advance=advance,
            )
        return model

    def find_links(self, analysis: Analysis, spans: Sequence[Span], schema: Schema) -> list[Link]:
        """At most one link for each two spans of a sentence."""
        pairs = Pairs(analysis, spans)
        classes = classes_by_ends(self.labels, schema)
        questions = [
            _Question(source, target, (UNLINKED, *classes[source.type, target.type]))
            for one, other in pairs.nearby()
            for source, target in ((one, other), (other, one))
            if (source.type, target.type) in classes
        ]
        best: dict[frozenset[str], tuple[float, _Question, Label]] = {}
        for question, answer in zip(questions, self._answer(pairs, questions), strict=True):
            key = frozenset((question.source.id, question.target.id))
            for number in question.classes[1:]:
                label, probability = self.labels[number - 1], answer[number]
                bar = best[key][0] if key in best else self._recipe.threshold
                if probability > bar and not label.partial:
                    best[key] = probability, question, label
        links = (_link(*choice, schema) for choice in best.values())
        return within_role_limits(links, schema)

    def name_links(
        self,
        analysis: Analysis,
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
        answers = self._answer(Pairs(analysis, spans), questions)
        return [
            _link(max(answer), question, self.labels[answer.index(max(answer)) - 1], schema)
            for question, answer in zip(questions, answers, strict=True)
        ]

    def _answer(self, pairs: Pairs, questions: Sequence[_Question]) -> list[list[float]]:
        """The probability of each class, for each question."""
        if not questions:
            return []
        encoder = Encoder(self._vectors, self._settings.token_symbols, self._settings.fact_symbols)
        encoder.add(pairs.analysis, (pairs.describe(one.source, one.target) for one in questions))
        possible = _mask([question.classes for question in questions], self.labels)
        return network.probabilities(self._network, encoder.inputs(), possible).tolist()

    def to_files(self) -> dict[str, bytes]:
        weights = {name: tensor.cpu() for name, tensor in self._network.state_dict().items()}
        return self._vectors.to_files() | {
            _SETTINGS_NAME: msgspec.json.encode(self._settings),
            _WEIGHTS_NAME: safetensors.torch.save(weights),
        }

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], recipe: RelationRecipe, device: torch.device
    ) -> Self:
        settings = msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings)
        model = cls(settings, WordVectors.from_files(files), recipe)
        model._network.load_state_dict(safetensors.torch.load(files[_WEIGHTS_NAME]))
        model._network.to(device)
        return model


def _mask(rows: Sequence[Sequence[int]], labels: Sequence[Label]) -> torch.Tensor:
    mask = torch.zeros(len(rows), len(labels) + 1, dtype=torch.bool)
    places = [index for index, row in enumerate(rows) for _ in row]
    mask[places, [number for row in rows for number in row]] = True
    return mask


def _link(probability: float, question: _Question, label: Label, schema: Schema) -> Link:
    source, target = question.source, question.target
    # A link is right only if its spans are, so it is never surer than a suggested one of them.
    doubts = (span.confidence or 0.0 for span in (source, target) if span.origin == "suggested")
    confidence = round(probability * min(doubts, default=1.0), 3)
    return Link(label.type, source, target, is_symmetric(label.type, schema), confidence)
