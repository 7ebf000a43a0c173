"""The trained CRFsuite models of one system, and their files."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec

from mlcore.analysis import wordnet
from mlcore.analysis.readings import Reading
from mlcore.progress import Advance
from mlcore.recipes.options import Options
from mlcore.recipes.settings import CrfsuiteRecipe
from mlcore.spans.crfsuite import classic, ntnu
from mlcore.spans.crfsuite.attributes import Lexicon
from mlcore.spans.crfsuite.fitting import Tagger
from mlcore.spans.crfsuite.sequences import Marked
from mlcore.spans.decoding import Candidate

_SETTINGS_NAME = "crfsuite.json"


class _Settings(msgspec.Struct, frozen=True):
    types: tuple[str, ...]
    taggers: tuple[str, ...]
    lexicon: Lexicon | None


@dataclass(frozen=True, slots=True)
class Crfsuite:
    """Only NTNU's systems have a `lexicon`."""

    types: tuple[str, ...]
    taggers: dict[str, Tagger]
    lexicon: Lexicon | None
    needs_parse = True

    @classmethod
    def fit(
        cls,
        marked: Marked,
        types: Sequence[str],
        recipe: CrfsuiteRecipe,
        options: Options,
        advance: Advance,
    ) -> Self:
        if recipe.system == "classic":
            return cls(tuple(types), classic.fit(marked, types, recipe, advance), None)
        lexicon = Lexicon.of(marked, options.terms, options.wordnet)
        return cls(tuple(types), ntnu.fit(marked, types, recipe, lexicon, advance), lexicon)

    def candidates(
        self, readings: Sequence[Reading], types: Collection[str]
    ) -> list[list[Candidate]]:
        analyses = (reading.analysis for reading in readings)
        if self.lexicon:
            return [ntnu.candidates(one, self.taggers, self.lexicon, types) for one in analyses]
        return [list(classic.candidates(one, self.taggers, types)) for one in analyses]

    def to_files(self) -> dict[str, bytes]:
        files = {_file_name(index): one.weights for index, one in enumerate(self.taggers.values())}
        settings = _Settings(self.types, tuple(self.taggers), self.lexicon)
        return files | {_SETTINGS_NAME: msgspec.json.encode(settings)}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        settings = msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings)
        if settings.lexicon and settings.lexicon.wordnet:
            wordnet.opened(settings.lexicon.wordnet)
        taggers = {name: Tagger(files[_file_name(n)]) for n, name in enumerate(settings.taggers)}
        return cls(settings.types, taggers, settings.lexicon)


def _file_name(index: int) -> str:
    # Numbered, because a type's name may be anything and a file's name may not.
    return f"spans-{index}.crfsuite"
