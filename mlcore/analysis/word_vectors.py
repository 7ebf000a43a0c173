"""fastText word vectors, kept as a small table so that a saved model needs no `.bin` file."""

import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import fasttext
import msgspec
import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray

from mlcore.analysis.readings import Reading
from mlcore.analysis.tokens import Analysis
from mlcore.errors import UserError
from mlcore.recipes.settings import FastTextRecipe

Matrix = NDArray[np.float32]

_INDEX_NAME = "vectors.json"
_TABLE_NAME = "vectors.safetensors"
_MOST_WORDS = 30_000
_MOST_NGRAMS = 10_000
# fastText reports no progress, so its work is bounded: this many words, over all its epochs.
TRAINING_WORDS = 600_000
_MOST_EPOCHS = 20

_MAGIC = 793712314
# The magic number, the version, twelve settings, one more, and the dictionary's first two sizes.
_HEADER = struct.Struct("<2i12id2i")


class _Index(msgspec.Struct, frozen=True):
    """What the table's rows stand for: first the words, then the character n-grams."""

    words: list[str]
    ngrams: list[str]


class WordVectors:
    """A word that is not in the table is built from its n-grams, as fastText would build it."""

    def __init__(self, index: _Index, table: NDArray[np.float16]) -> None:
        self._index = index
        self._table = table
        self._words = {word: row for row, word in enumerate(index.words)}
        self._ngrams = {ngram: row for row, ngram in enumerate(index.ngrams, len(index.words))}
        self._ngram_sizes = sorted({len(ngram) for ngram in index.ngrams})
        # Vectors from a small corpus all point much the same way; what differs is what matters.
        self._centre = _unit(table[: len(index.words)].astype(np.float32)).mean(axis=0)

    @property
    def size(self) -> int:
        return int(self._table.shape[1])

    @classmethod
    def train(cls, lines: Sequence[Sequence[str]], recipe: FastTextRecipe) -> Self:
        counts = Counter(word.lower() for line in lines for word in line)
        with TemporaryDirectory() as folder:
            corpus = Path(folder, "corpus.txt")
            corpus.write_text("".join(f"{' '.join(line).lower()}\n" for line in lines), "utf-8")
            model = fasttext.train_unsupervised(
                str(corpus),
                dim=recipe.size,
                minn=recipe.shortest_ngram,
                maxn=recipe.longest_ngram,
                epoch=min(max(TRAINING_WORDS // counts.total(), 1), _MOST_EPOCHS),
                minCount=1,
                t=1e-3,
                bucket=100_000,
                thread=1,  # More would make each run differ.
                verbose=0,
            )
        return cls._copied_from(model, [word for word, _ in counts.most_common()])

    @classmethod
    def from_bin(cls, path: Path, lines: Iterable[Sequence[str]]) -> Self:
        """The vectors of the words in `lines`, and of the file's commonest words."""
        check_bin(path)
        try:
            model = fasttext.load_model(str(path))
        except (ValueError, RuntimeError, MemoryError) as error:
            raise UserError(f"The word vectors in {path} could not be read: {error}") from error
        counts = Counter(word.lower() for line in lines for word in line)
        common = model.get_words(on_unicode_error="replace")[: 2 * _MOST_WORDS]
        words = [word for word, _ in counts.most_common()] + [word.lower() for word in common]
        return cls._copied_from(model, list(dict.fromkeys(words)))

    @classmethod
    def _copied_from(cls, model: Any, words: list[str]) -> Self:
        words = words[:_MOST_WORDS]
        uses: Counter[tuple[str, int]] = Counter()
        for word in words:
            # A known word's own row comes before those of its n-grams.
            own = int(model.get_word_id(word) >= 0)
            uses.update(list(zip(*model.get_subwords(word), strict=False))[own:])
        ngrams = dict(ngram for ngram, _ in uses.most_common(_MOST_NGRAMS))
        rows = [*map(model.get_word_vector, words), *map(model.get_input_vector, ngrams.values())]
        return cls(_Index(words, list(ngrams)), np.array(rows, dtype=np.float16))

    def read(self, analyses: Iterable[Analysis]) -> Iterator[Reading]:
        for analysis in analyses:
            vectors = self.lookup([token.text for token in analysis.tokens])
            yield Reading(analysis, torch.from_numpy(vectors).half())

    def lookup(self, words: Sequence[str]) -> Matrix:
        """One centred row of unit length for each word, or zeros if nothing of it is known."""
        vectors = np.zeros((len(words), self.size), dtype=np.float32)
        for index, word in enumerate(words):
            if rows := self._rows(word.lower()):
                vectors[index] = self._table[rows].sum(axis=0, dtype=np.float32)
        known = vectors.any(axis=1, keepdims=True)
        return _unit(_unit(vectors) - self._centre * known)

    def _rows(self, word: str) -> list[int]:
        if word in self._words:
            return [self._words[word]]
        marked = f"<{word}>"
        ngrams = (
            marked[start : start + size]
            for size in self._ngram_sizes
            for start in range(len(marked) - size + 1)
        )
        return [self._ngrams[ngram] for ngram in ngrams if ngram in self._ngrams]

    def to_files(self) -> dict[str, bytes]:
        return {
            _INDEX_NAME: msgspec.json.encode(self._index),
            _TABLE_NAME: safetensors.numpy.save({"table": self._table}),
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        index = msgspec.json.decode(files[_INDEX_NAME], type=_Index)
        return cls(index, safetensors.numpy.load(files[_TABLE_NAME])["table"])


def check_bin(path: Path) -> None:
    """fastText itself reads on past the end of a file that was cut short."""
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER.size)
    except OSError as error:
        raise UserError(f"The word vectors in {path} cannot be read: {error.strerror}.") from error
    fields = _HEADER.unpack(header.ljust(_HEADER.size, b"\0"))
    magic, size, buckets, words = fields[0], fields[2], fields[10], fields[16]
    if magic != _MAGIC:
        raise UserError(f"{path} is not a fastText .bin file. A .vec or .gz file will not do.")
    if not words or path.stat().st_size < 4 * size * (words + buckets):
        raise UserError(f"{path} is cut short or quantised. Use a whole fastText .bin file.")


def _unit(vectors: Matrix) -> Matrix:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-8), dtype=np.float32)
