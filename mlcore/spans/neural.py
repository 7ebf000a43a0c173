"""Finds spans with the CRF over token vectors. Predicting needs no parse."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Self

import msgspec
import torch
from torch import Tensor

from mlcore.analysis.readings import Reading, Shelf
from mlcore.analysis.tokens import Analysis, Token
from mlcore.networks import learning
from mlcore.progress import Advance
from mlcore.recipes.settings import NeuralCrfRecipe
from mlcore.spans import chains
from mlcore.spans.decoding import LEAST_PROBABILITY, Candidate
from mlcore.spans.network import Shape, SpanCourse, TagScorer, tag_probabilities
from mlcore.spans.tags import marks_of, tags_for

_SETTINGS_NAME = "tagger.json"
_WEIGHTS_NAME = "tagger.safetensors"
_MOST_SYMBOLS = 3000
_LEAST_USES = 8
_TOKENS_AT_ONCE = 4000
_TAG_NUMBERS = {None: -1} | {tag: number for number, tag in enumerate(chains.TAGS)}


class _Settings(msgspec.Struct, frozen=True):
    types: tuple[str, ...]
    symbols: list[str]
    hints: list[str]
    vector_size: int


class NeuralCrf:
    needs_parse = False

    def __init__(self, settings: _Settings, recipe: NeuralCrfRecipe) -> None:
        self.types = settings.types
        self._settings = settings
        self._recipe = recipe
        numbers = {symbol: number for number, symbol in enumerate(settings.symbols, start=1)}
        self._numbered = lru_cache(maxsize=50_000)(
            lambda text, shape: [numbers.get(symbol, 0) for symbol in _symbols(text, shape)]
        )
        self.network = TagScorer(
            Shape(
                vector_size=settings.vector_size,
                symbols=len(settings.symbols) + 1,
                types=len(settings.types),
                hints=len(settings.hints) + 1,
                hidden_size=recipe.hidden_size,
                dilations=recipe.dilations,
                input_dropout=recipe.input_dropout,
                dropout=recipe.dropout,
            )
        )

    @classmethod
    def fit(
        cls,
        shelf: Shelf,
        types: Sequence[str],
        recipe: NeuralCrfRecipe,
        *,
        device: torch.device,
        seed: int,
        advance: Advance,
    ) -> Self:
        tokens = [token for analysis in shelf.analyses for token in analysis.tokens]
        uses = Counter(symbol for token in tokens for symbol in _symbols(token.text, token.shape))
        settings = _Settings(
            tuple(types),
            [symbol for symbol, count in uses.most_common(_MOST_SYMBOLS) if count >= _LEAST_USES],
            sorted({hint for token in tokens for hint in _hints(token)}),
            shelf.vectors.shape[1],
        )
        with learning.seeded(seed):
            model = cls(settings, recipe)
        model.network.input.adapt(shelf.sample())
        course = model.course(shelf)

        def loss_of(rows: Tensor) -> Tensor:
            return course.loss_among(rows, lambda own: shelf.vectors[own].to(device)) / len(rows)

        learning.fit(
            model.network.to(device),
            loss_of,
            course.batches(recipe.batch_tokens, seed),
            steps=recipe.schedule.steps(len(tokens) / recipe.batch_tokens),
            learning_rate=recipe.schedule.learning_rate,
            decay=recipe.schedule.decay,
            advance=advance,
        )
        return model

    def course(self, shelf: Shelf) -> SpanCourse:
        count = len(shelf.vectors)
        symbols, hints = (torch.zeros(count, 3, dtype=torch.int32) for _ in range(2))
        tags = torch.full((count, len(self.types)), -1, dtype=torch.int8)
        numbers = {hint: number for number, hint in enumerate(self._settings.hints, start=1)}
        blocks = []
        for first, analysis in shelf:
            if analysis.tokens:
                rows = slice(first, first + len(analysis.tokens))
                symbols[rows] = self._symbols_of(analysis.tokens)
                hints[rows] = torch.tensor(
                    [[numbers.get(hint, 0) for hint in _hints(token)] for token in analysis.tokens]
                )
                tags[rows] = self._tags_of(analysis)
                blocks += [range(first + one.start, first + one.stop) for one in analysis.blocks]
        last = torch.zeros(count, dtype=torch.bool)
        last[[block[-1] for block in blocks]] = True
        weight = min(self._recipe.hint_tokens / sum(map(len, blocks)), 1.0)
        return SpanCourse(self.network, blocks, symbols, tags, hints, last, weight)

    def candidates(
        self, readings: Sequence[Reading], types: Collection[str]
    ) -> list[list[Candidate]]:
        """For each document, every span of these types that is at all likely."""
        found: list[list[Candidate]] = [[] for _ in readings]
        blocks = [(n, block) for n, one in enumerate(readings) for block in one.analysis.blocks]
        sizes = [len(block) for _, block in blocks]
        for group in learning.grouped(range(len(blocks)), sizes, _TOKENS_AT_ONCE):
            chosen = [blocks[index] for index in group]
            for index, candidate in self._in_blocks([(readings[n], one) for n, one in chosen]):
                if candidate.type in types:
                    found[chosen[index][0]].append(candidate)
        return found

    def _in_blocks(
        self, blocks: Sequence[tuple[Reading, range]]
    ) -> Iterator[tuple[int, Candidate]]:
        starts = list(accumulate((len(block) for _, block in blocks), initial=0))
        last = torch.zeros(starts[-1], dtype=torch.bool)
        last[[start - 1 for start in starts[1:]]] = True
        vectors = torch.cat([one.vectors[block.start : block.stop] for one, block in blocks])
        tokens = [t for one, block in blocks for t in one.analysis.tokens[block.start : block.stop]]
        tags = tag_probabilities(self.network, vectors, self._symbols_of(tokens), last)
        for first, stop, kind, probability in chains.likely_spans(tags, LEAST_PROBABILITY):
            index = bisect_right(starts, first) - 1
            own = blocks[index][1][first - starts[index] : stop - starts[index]]
            yield index, Candidate(self.types[kind], own, probability)

    def _symbols_of(self, tokens: Sequence[Token]) -> Tensor:
        rows = [self._numbered(token.text, token.shape) for token in tokens]
        return torch.tensor(rows, dtype=torch.int32)

    def _tags_of(self, analysis: Analysis) -> Tensor:
        # The chains run through whole blocks, so a parser's sentence break cuts no span.
        marks = marks_of(Analysis(analysis.document, analysis.tokens, analysis.blocks, []))
        tags = [[_TAG_NUMBERS[tag] for tag in tags_for(analysis, marks, n)] for n in self.types]
        return torch.tensor(tags).T

    def to_files(self) -> dict[str, bytes]:
        return {
            _SETTINGS_NAME: msgspec.json.encode(self._settings),
            _WEIGHTS_NAME: learning.saved_weights(self.network),
        }

    @classmethod
    def from_files(
        cls, files: Mapping[str, bytes], recipe: NeuralCrfRecipe, device: torch.device
    ) -> Self:
        model = cls(msgspec.json.decode(files[_SETTINGS_NAME], type=_Settings), recipe)
        learning.load_weights(model.network, files[_WEIGHTS_NAME], device)
        return model


def _symbols(text: str, shape: str) -> tuple[str, str, str]:
    """The shape tells an uncased encoder what it cannot see."""
    word = text.lower()
    return f"word={word}", f"ending={word[-3:]}", f"shape={shape}"


def _hints(token: Token) -> tuple[str, str, str]:
    return f"tag={token.tag}", f"chunk={token.chunk}", f"dependency={token.dependency}"
