"""A project's span model: a CRF, the phrases of types that it cannot learn, and what may nest."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import torch

from mlcore.analysis.readings import Reading, Shelf
from mlcore.progress import Advance
from mlcore.recipes.options import Options
from mlcore.recipes.settings import CrfsuiteRecipe, NeuralCrfRecipe
from mlcore.spans.crfsuite.model import Crfsuite
from mlcore.spans.decoding import Candidate, Nesting, usual_nestings, with_evidence
from mlcore.spans.neural import NeuralCrf
from mlcore.spans.phrases import Phrases, learn_phrases, phrase_candidates
from mlcore.spans.tags import marks_of
from mlcore.suggesting.calibration import Guess

_SETTINGS_NAME = "spans.json"


class _Settings(msgspec.Struct, frozen=True):
    nestings: tuple[Nesting, ...] | None
    phrases: Phrases
    has_crf: bool


@dataclass(frozen=True, slots=True)
class SpanModel:
    """`crf` is None if the gold is complete for no type. With no `nestings`, any spans may meet."""

    crf: NeuralCrf | Crfsuite | None
    nestings: frozenset[Nesting] | None
    phrases: Phrases

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.crf.types if self.crf else ()).union(*self.phrases.values())))

    @property
    def needs_parse(self) -> bool:
        return self.crf is not None and self.crf.needs_parse

    @classmethod
    def fit(
        cls,
        shelf: Shelf,
        types: Collection[str],
        recipe: NeuralCrfRecipe | CrfsuiteRecipe,
        *,
        options: Options,
        device: torch.device,
        advance: Advance,
    ) -> Self:
        """Learn those of the types that the gold shows."""
        marks = [marks_of(analysis) for analysis in shelf.analyses]
        marked = list(zip(shelf.analyses, marks, strict=True))
        shown = {mark.type for own in marks for mark in own if mark.exact}.intersection(types)
        documents = [analysis.document for analysis in shelf.analyses]
        names = sorted(name for name in shown if any(d.is_complete_for(name) for d in documents))
        crf: NeuralCrf | Crfsuite | None = None
        if names and isinstance(recipe, CrfsuiteRecipe):
            crf = Crfsuite.fit(marked, names, recipe, options, advance)
        elif names and isinstance(recipe, NeuralCrfRecipe):
            crf = NeuralCrf.fit(
                shelf, names, recipe, device=device, seed=options.seed, advance=advance
            )
        free = isinstance(crf, Crfsuite) and crf.lexicon is not None
        nestings = None if free else usual_nestings(marks)
        return cls(crf, nestings, learn_phrases(marked, shown.difference(names)))

    def guesses(
        self, readings: Sequence[Reading], types: Collection[str]
    ) -> list[list[Guess[Candidate]]]:
        """For each document, every span of these types that is at all likely, clashing or not."""
        found = self.crf.candidates(readings, types) if self.crf else [[] for _ in readings]
        guesses = []
        for reading, candidates in zip(readings, found, strict=True):
            known = phrase_candidates(reading.analysis, self.phrases)
            candidates += [one for one in known if one.type in types]
            guesses.append(with_evidence(reading.analysis, candidates))
        return guesses

    def to_files(self) -> dict[str, bytes]:
        nestings = None if self.nestings is None else tuple(sorted(self.nestings))
        settings = _Settings(nestings, self.phrases, self.crf is not None)
        files = self.crf.to_files() if self.crf else {}
        return files | {_SETTINGS_NAME: msgspec.json.encode(settings)}

    @classmethod
    def from_files(
        cls,
        files: Mapping[str, bytes],
        recipe: NeuralCrfRecipe | CrfsuiteRecipe,
        device: torch.device,
    ) -> Self:
        settings = msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings)
        crf: NeuralCrf | Crfsuite | None = None
        if settings.has_crf and isinstance(recipe, NeuralCrfRecipe):
            crf = NeuralCrf.from_files(files, recipe, device)
        elif settings.has_crf:
            crf = Crfsuite.from_files(files)
        nestings = None if settings.nestings is None else frozenset(settings.nestings)
        return cls(crf, nestings, settings.phrases)
