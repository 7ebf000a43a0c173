"""NTNU's System 1: one CRFsuite model for each span type, so that types can nest."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import pycrfsuite

from mlcore.analysis.tokens import Analysis
from mlcore.annotations import Span
from mlcore.presets import SpanRecipe
from mlcore.progress import Advance, portion
from mlcore.spans.decoding import Candidate, Nesting, choose_spans, made_consistent, usual_nestings
from mlcore.spans.features import Features, sentence_features
from mlcore.spans.phrases import Phrases, learn_phrases, phrase_candidates
from mlcore.spans.tags import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE,
    SINGLE,
    Mark,
    known_runs,
    marks_of,
    tags_for,
)

_SETTINGS_NAME = "spans.json"
_LEAST_PROBABILITY = 0.02

_Sequence = tuple[list[Features], list[str | None]]


@dataclass(frozen=True, slots=True)
class SpanExample:
    """A gold document with its features, which every type and every fit shares."""

    analysis: Analysis
    marks: list[Mark]
    features: list[Features]

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        features = [row for rows in sentence_features(analysis) for row in rows]
        return cls(analysis, marks_of(analysis), features)


class _Settings(msgspec.Struct, frozen=True):
    types: tuple[str, ...]
    nestings: tuple[Nesting, ...]
    threshold: float
    phrases: Phrases


class SpanModel:
    def __init__(
        self,
        weights: dict[str, bytes],
        nestings: frozenset[Nesting],
        threshold: float,
        phrases: Phrases,
    ) -> None:
        # CRFsuite reads from these bytes without copying them, so they must outlive the taggers.
        self._weights = weights
        self._nestings = nestings
        self._threshold = threshold
        self._phrases = phrases
        self._taggers = {name: pycrfsuite.Tagger() for name in weights}
        for name, tagger in self._taggers.items():
            tagger.open_inmemory(weights[name])

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted({*self._weights}.union(*self._phrases.values())))

    @classmethod
    def fit(
        cls,
        examples: Sequence[SpanExample],
        types: Collection[str],
        recipe: SpanRecipe,
        advance: Advance,
    ) -> Self:
        """Learn those of the types that the examples show."""
        shown = {mark.type for example in examples for mark in example.marks if mark.exact}
        shown.intersection_update(types)
        documents = [example.analysis.document for example in examples]
        names = sorted(name for name in shown if any(d.is_complete_for(name) for d in documents))
        phrases = learn_phrases(
            [(one.analysis, one.marks) for one in examples], shown.difference(names)
        )
        weights = {
            name: _fit_type(examples, name, recipe, portion(advance, index, len(names)))
            for index, name in enumerate(names)
        }
        marks = [example.marks for example in examples]
        return cls(
            weights, usual_nestings(marks), _threshold(sum(map(len, marks)), recipe), phrases
        )

    def predict(self, analysis: Analysis, types: Collection[str]) -> list[Span]:
        candidates = made_consistent(analysis, list(self.candidates(analysis, types)))
        likely = (one for one in candidates if one.probability >= self._threshold)
        return choose_spans(analysis, likely, self._nestings)

    def candidates(self, analysis: Analysis, types: Collection[str]) -> Iterator[Candidate]:
        """Every span of these types that is at all likely, overlapping or not."""
        yield from (one for one in phrase_candidates(analysis, self._phrases) if one.type in types)
        for sentence, rows in zip(analysis.sentences, sentence_features(analysis), strict=True):
            items = pycrfsuite.ItemSequence(rows)
            for name, tagger in self._taggers.items():
                if name in types:
                    tagger.set(items)
                    for first, stop, probability in _likely_spans(tagger, len(sentence)):
                        yield Candidate(name, sentence[first:stop], probability)

    def to_files(self) -> dict[str, bytes]:
        settings = _Settings(
            tuple(self._weights), tuple(sorted(self._nestings)), self._threshold, self._phrases
        )
        files = {_file_name(index): data for index, data in enumerate(self._weights.values())}
        return files | {_SETTINGS_NAME: msgspec.json.encode(settings)}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        settings = msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings)
        weights = {name: files[_file_name(index)] for index, name in enumerate(settings.types)}
        return cls(weights, frozenset(settings.nestings), settings.threshold, settings.phrases)


def _threshold(gold_spans: int, recipe: SpanRecipe) -> float:
    """A CRF with little gold spreads its probability thinly, so it needs a lower bar.

    On dev splits the best bar was about 0.1 with 500 spans, and doubled with ten times as many.
    """
    growth = math.pow(max(gold_spans / 500, 1), math.log10(2))
    return min(recipe.least_threshold * growth, recipe.most_threshold)


def _file_name(index: int) -> str:
    # Numbered, because a type's name may be anything and a file's name may not.
    return f"spans-{index}.crfsuite"


def _fit_type(
    examples: Sequence[SpanExample], name: str, recipe: SpanRecipe, advance: Advance
) -> bytes:
    from sklearn_crfsuite import CRF  # Imports scikit-learn, which predicting can do without.

    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, message: str) -> None:
            if self.logparser.feed(message) == "iteration":
                advance(self.logparser.last_iteration["num"] / recipe.iterations)

    rows, chains = zip(*_sequences(examples, name, recipe), strict=True)
    crf = CRF(
        c1=recipe.l1,
        c2=recipe.l2,
        max_iterations=recipe.iterations,
        all_possible_transitions=True,
        trainer_cls=Trainer,
    )
    crf.fit(rows, chains)
    return Path(crf.modelfile.name).read_bytes()


def _sequences(examples: Sequence[SpanExample], name: str, recipe: SpanRecipe) -> list[_Sequence]:
    """The tagged sentences. A rare type makes do with a sample of the many that lack it."""
    having: list[_Sequence] = []
    lacking: list[_Sequence] = []
    for example in examples:
        tags = tags_for(example.analysis, example.marks, name)
        for sentence in example.analysis.sentences:
            for run in known_runs(tags, sentence):
                sequence = example.features[run.start : run.stop], tags[run.start : run.stop]
                (lacking if set(sequence[1]) == {OUTSIDE} else having).append(sequence)
    kept = min(len(lacking), len(having) + recipe.spare_sentences)
    return having + [lacking[index * len(lacking) // kept] for index in range(kept)]


def _likely_spans(tagger: pycrfsuite.Tagger, length: int) -> Iterator[tuple[int, int, float]]:
    """Spans and their probabilities in the tagger's current sentence.

    CRFsuite gives marginals of single tags only. A span's is that of its first tag, times the
    share of open spans that go on, or end, at each later token.
    """
    known = set(tagger.labels())

    def marginal(tag: str, index: int) -> float:
        return float(tagger.marginal(tag, index)) if tag in known else 0.0

    for first in range(length):
        if marginal(OUTSIDE, first) > 1 - _LEAST_PROBABILITY:
            continue
        if (single := marginal(SINGLE, first)) >= _LEAST_PROBABILITY:
            yield first, first + 1, single
        still_open = marginal(BEGIN, first)
        for last in range(first + 1, length):
            inside, end = marginal(INSIDE, last), marginal(END, last)
            if not still_open >= _LEAST_PROBABILITY or not inside + end:
                break
            if (ending := still_open * end / (inside + end)) >= _LEAST_PROBABILITY:
                yield first, last + 1, min(ending, end)
            still_open *= inside / (inside + end)
