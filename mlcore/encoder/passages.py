"""Cuts a document of any length into passages that an encoder can read whole."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from math import ceil
from typing import Self

import msgspec
import torch
from tokenizers import Tokenizer

from mlcore.analysis.tokens import Analysis
from mlcore.encoder import CUTTING_NAME, TOKENIZER_NAME
from mlcore.encoder.network import Passage

_MOST_PIECES_PER_TOKEN = 24


class _Settings(msgspec.Struct, frozen=True):
    most_pieces: int
    mask_piece: int | None


class Cutter:
    """`mask_piece` hides a piece from the encoder, if the tokenizer has such a thing."""

    def __init__(self, tokenizer: Tokenizer, most_pieces: int, mask_piece: int | None) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # "<s>" in a user's text is text.
        tokenizer.encode_special_tokens = True
        self.mask_piece = mask_piece
        self._tokenizer = tokenizer
        self._most_pieces = most_pieces
        probe = tokenizer.encode("a")
        words = [index for index, word in enumerate(probe.word_ids) if word is not None]
        self._opening, self._closing = probe.ids[: words[0]], probe.ids[words[-1] + 1 :]
        self._room = most_pieces - len(self._opening) - len(self._closing)

    def cut(self, analysis: Analysis) -> list[Passage]:
        pieces = self._pieces([token.text for token in analysis.tokens])
        runs = _runs(analysis, [len(own) for own in pieces], self._room)
        return [self._passage(run, pieces[run.start : run.stop]) for run in runs]

    def passage_of(self, words: Sequence[str]) -> Passage:
        """As many of the words as fit."""
        pieces = self._pieces(words)
        count = bisect_right(list(accumulate(map(len, pieces))), self._room)
        return self._passage(range(count), pieces[:count])

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        distinct = list(dict.fromkeys(words))
        # The space tells a byte-level tokenizer that a word starts here.
        spaced = [f" {word}" for word in distinct]
        encoding = self._tokenizer.encode(spaced, is_pretokenized=True, add_special_tokens=False)
        pieces: dict[str, list[int]] = {word: [] for word in distinct}
        for index, piece in zip(encoding.word_ids, encoding.ids, strict=True):
            if index is not None and len(own := pieces[distinct[index]]) < _MOST_PIECES_PER_TOKEN:
                own.append(piece)
        return [pieces[word] for word in words]

    def _passage(self, tokens: range, pieces: Sequence[Sequence[int]]) -> Passage:
        owners = [number for number, own in enumerate(pieces, start=1) for _ in own]
        return Passage(
            tokens,
            torch.tensor([*self._opening, *chain.from_iterable(pieces), *self._closing]),
            torch.tensor([0] * len(self._opening) + owners + [0] * len(self._closing)),
        )

    def to_files(self) -> dict[str, bytes]:
        return {
            TOKENIZER_NAME: self._tokenizer.to_str().encode(),
            CUTTING_NAME: msgspec.json.encode(_Settings(self._most_pieces, self.mask_piece)),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        settings = msgspec.json.decode(files[CUTTING_NAME], type=_Settings)
        tokenizer = Tokenizer.from_buffer(files[TOKENIZER_NAME])
        return cls(tokenizer, settings.most_pieces, settings.mask_piece)


def _runs(analysis: Analysis, sizes: Sequence[int], room: int) -> Iterator[range]:
    """Runs of tokens of even size, which end with a sentence wherever one ends in reach.

    Punctuation decides and not the parse, so the vectors are the same with and without one.
    """
    before = list(accumulate(sizes, initial=0))
    block_stops = {block.stop for block in analysis.blocks}

    def harm(stop: int) -> int:
        last, following = analysis.tokens[stop - 1], analysis.tokens[stop]
        if stop in block_stops or (last.text in ".?!。" and not following.text[0].islower()):
            return 0
        return 1 if last.text in ";:," else 2

    start = 0
    while (left := before[-1] - before[start]) > room:
        aim = before[start] + left / ceil(left / room)
        reach = bisect_right(before, before[start] + room) - 1
        stops = range(start + max((reach - start) // 4, 1), reach + 1)
        _, _, stop = min((harm(stop), abs(before[stop] - aim), stop) for stop in stops)
        yield range(start, stop)
        start = stop
    if start < len(sizes):
        yield range(start, len(sizes))
