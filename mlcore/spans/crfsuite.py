"""NTNU's System 1: one CRFsuite model for each span type, so that types can nest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import pycrfsuite

from mlcore.analysis.tokens import Analysis
from mlcore.presets import CrfsuiteRecipe
from mlcore.progress import Advance, portion
from mlcore.readings import Reading
from mlcore.spans.decoding import LEAST_PROBABILITY, Candidate
from mlcore.spans.features import Features, sentence_features
from mlcore.spans.tags import BEGIN, END, INSIDE, OUTSIDE, SINGLE, Mark, known_runs, tags_for

_TYPES_NAME = "crfsuite.json"

_Sequence = tuple[list[Features], list[str | None]]


@dataclass(frozen=True, slots=True)
class _Example:
    """A gold document with its features, which every type shares."""

    analysis: Analysis
    marks: list[Mark]
    features: list[Features]


class Crfsuite:
    needs_parse = True

    def __init__(self, weights: dict[str, bytes]) -> None:
        self.types = tuple(weights)
        # CRFsuite reads from these bytes without copying them, so they must outlive the taggers.
        self._weights = weights
        self._taggers = {name: pycrfsuite.Tagger() for name in weights}
        for name, tagger in self._taggers.items():
            tagger.open_inmemory(weights[name])

    @classmethod
    def fit(
        cls,
        marked: Sequence[tuple[Analysis, list[Mark]]],
        types: Sequence[str],
        recipe: CrfsuiteRecipe,
        advance: Advance,
    ) -> Self:
        examples = [
            _Example(analysis, marks, [row for rows in sentence_features(analysis) for row in rows])
            for analysis, marks in marked
        ]
        weights = {
            name: _fit_type(examples, name, recipe, portion(advance, index, len(types)))
            for index, name in enumerate(types)
        }
        return cls(weights)

    def candidates(
        self, readings: Sequence[Reading], types: Collection[str]
    ) -> list[list[Candidate]]:
        """For each document, every span of these types that is at all likely."""
        return [list(self._in_document(reading.analysis, types)) for reading in readings]

    def _in_document(self, analysis: Analysis, types: Collection[str]) -> Iterator[Candidate]:
        for sentence, rows in zip(analysis.sentences, sentence_features(analysis), strict=True):
            items = pycrfsuite.ItemSequence(rows)
            for name, tagger in self._taggers.items():
                if name in types:
                    tagger.set(items)
                    for first, stop, probability in _likely_spans(tagger, len(sentence)):
                        yield Candidate(name, sentence[first:stop], probability)

    def to_files(self) -> dict[str, bytes]:
        files = {_file_name(index): data for index, data in enumerate(self._weights.values())}
        return files | {_TYPES_NAME: msgspec.json.encode(self.types)}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        types = msgspec.json.decode(files[_TYPES_NAME], type=list[str])
        return cls({name: files[_file_name(index)] for index, name in enumerate(types)})


def _file_name(index: int) -> str:
    # Numbered, because a type's name may be anything and a file's name may not.
    return f"spans-{index}.crfsuite"


def _fit_type(
    examples: Sequence[_Example], name: str, recipe: CrfsuiteRecipe, advance: Advance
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


def _sequences(examples: Sequence[_Example], name: str, recipe: CrfsuiteRecipe) -> list[_Sequence]:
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
        if marginal(OUTSIDE, first) > 1 - LEAST_PROBABILITY:
            continue
        if (single := marginal(SINGLE, first)) >= LEAST_PROBABILITY:
            yield first, first + 1, single
        still_open = marginal(BEGIN, first)
        for last in range(first + 1, length):
            inside, end = marginal(INSIDE, last), marginal(END, last)
            if not still_open >= LEAST_PROBABILITY or not inside + end:
                break
            if (ending := still_open * end / (inside + end)) >= LEAST_PROBABILITY:
                yield first, last + 1, min(ending, end)
            still_open *= inside / (inside + end)
