"""Finds and names the links between spans, with a class for pairs that have none."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import msgspec
import torch
from torch import Tensor

from mlcore.analysis.readings import Reading, Shelf
from mlcore.annotations import Span, spans_of
from mlcore.links import Link, is_allowed, is_symmetric
from mlcore.progress import Advance
from mlcore.recipes.settings import PairwiseRecipe, RelationRecipe
from mlcore.relations.decoding import links_are_exclusive
from mlcore.relations.labels import (
    Example,
    Label,
    Question,
    class_mask,
    classes_by_ends,
    examples_of,
    labels_in,
    texterra_examples,
)
from mlcore.relations.network import UNLINKED, PairCourse
from mlcore.relations.neural import NetworkScorer
from mlcore.relations.pairs import Pairs
from mlcore.relations.pairwise import PairwiseScorer
from mlcore.schema import Schema

AnyRecipe = RelationRecipe | PairwiseRecipe

_SETTINGS_NAME = "relations.json"
_LEAST_PROBABILITY = 0.1
_LEAST_HINTED = 0.001


class _Settings(msgspec.Struct, frozen=True):
    labels: list[Label]
    exclusive: bool


class RelationModel:
    """The links that it gives have the scorer's own probability as their confidence."""

    def __init__(
        self, settings: _Settings, recipe: AnyRecipe, scorer: NetworkScorer | PairwiseScorer
    ) -> None:
        self.labels = settings.labels
        self.exclusive = settings.exclusive
        self._recipe = recipe
        self._scorer = scorer

    @classmethod
    def fit(
        cls,
        shelf: Shelf,
        schema: Schema,
        recipe: AnyRecipe,
        *,
        device: torch.device,
        seed: int,
        advance: Advance,
    ) -> Self | None:
        """None if the gold has no link that the schema allows."""
        documents = [analysis.document for analysis in shelf.analyses]
        if not (labels := labels_in(documents, schema, isinstance(recipe, PairwiseRecipe))):
            return None
        examples = _examples(shelf, labels, schema, recipe, seed, advance)
        scorer: NetworkScorer | PairwiseScorer
        if isinstance(recipe, PairwiseRecipe):
            scorer = PairwiseScorer.fit(examples, recipe)
        else:
            scorer = NetworkScorer.fit(
                shelf, examples, len(labels) + 1, recipe, device=device, seed=seed, advance=advance
            )
        exclusive = recipe.exclusive
        if exclusive is None:
            exclusive = links_are_exclusive(documents, schema)
        return cls(_Settings(labels, exclusive), recipe, scorer)

    def courses(self, shelf: Shelf, schema: Schema, seed: int) -> list[PairCourse]:
        """What its networks would learn from these documents."""
        if not isinstance(self._scorer, NetworkScorer):
            return []
        examples = _examples(shelf, self.labels, schema, self._recipe, seed, lambda _: None)
        return self._scorer.courses(examples, seed)

    def judge(
        self, reading: Reading, spans: Sequence[Span], schema: Schema, hinted: bool = True
    ) -> tuple[list[Link], list[Link]]:
        """The likeliest link for each two spans of a sentence, if any is at all likely.

        If `hinted`, also the best type of each pair, however unlikely a link is.
        """
        pairs = Pairs(reading.analysis, spans)
        classes = classes_by_ends(self.labels, schema)
        questions = [
            Question(source, target, (UNLINKED, *classes[source.type, target.type]))
            for one, other in pairs.nearby()
            for source, target in ((one, other), (other, one))
            if (source.type, target.type) in classes
        ]
        findable = torch.tensor([False, *(not label.partial for label in self.labels)])
        answers = self._answer(reading, pairs, questions)
        peaks, numbers = (answers * findable).max(dim=1)
        found = self._is_found(peaks, answers[:, UNLINKED]).tolist()
        best: dict[frozenset[str], Link] = {}
        for index in peaks.argsort(stable=True).tolist():
            if found[index] and (number := int(numbers[index])) != UNLINKED:
                link = self._link(questions[index], number, float(peaks[index]), schema)
                best[frozenset((link.source.id, link.target.id))] = link
        named = zip(questions, numbers.tolist(), peaks.tolist(), strict=True) if hinted else ()
        hints = [
            self._link(question, number, peak, schema)
            for question, number, peak in named
            if peak >= _LEAST_HINTED
        ]
        return list(best.values()), hints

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
                questions.append(Question(source, target, classes))
        peaks, numbers = self._answer(reading, Pairs(reading.analysis, spans), questions).max(dim=1)
        answers = zip(questions, numbers.tolist(), peaks.tolist(), strict=True)
        return [self._link(*answer, schema) for answer in answers]

    def _is_found(self, peaks: Tensor, unlinked: Tensor) -> Tensor:
        """Texterra's networks decide for themselves. Otherwise calibration has the last word."""
        if isinstance(self._recipe, RelationRecipe) and self._recipe.paper:
            return unlinked < (0.5 if self._recipe.two_step else peaks)
        return peaks >= _LEAST_PROBABILITY

    def _answer(self, reading: Reading, pairs: Pairs, questions: Sequence[Question]) -> Tensor:
        """The probability of each class, for each question."""
        possible = class_mask([question.classes for question in questions], len(self.labels) + 1)
        if not questions or not reading.analysis.tokens:
            return possible / possible.sum(dim=1, keepdim=True)
        return self._scorer.probabilities(reading, pairs, questions, possible)

    def _link(self, question: Question, number: int, probability: float, schema: Schema) -> Link:
        kind = self.labels[number - 1].type
        return Link(kind, question.source, question.target, is_symmetric(kind, schema), probability)

    def to_files(self) -> dict[str, bytes]:
        settings = msgspec.json.encode(_Settings(self.labels, self.exclusive))
        return self._scorer.to_files() | {_SETTINGS_NAME: settings}

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], recipe: AnyRecipe, device: torch.device
    ) -> Self:
        settings = msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings)
        if isinstance(recipe, PairwiseRecipe):
            return cls(settings, recipe, PairwiseScorer.from_files(files))
        return cls(settings, recipe, NetworkScorer.from_files(files, recipe, device))


def _examples(
    shelf: Shelf,
    labels: Sequence[Label],
    schema: Schema,
    recipe: AnyRecipe,
    seed: int,
    advance: Advance,
) -> Iterator[tuple[int, Pairs, list[Example]]]:
    chance = random.Random(seed)
    for first_row, analysis in shelf:
        pairs = Pairs(analysis, spans_of(analysis.document.items or ()))
        if isinstance(recipe, RelationRecipe) and recipe.paper:
            own = texterra_examples(pairs, labels, schema, recipe.negative_share, chance)
        else:
            own = examples_of(pairs, labels, schema)
        yield first_row, pairs, list(own)
        advance(0)
