"""Runs a pipeline over documents of any length, keeping their offsets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from spacy.tokens import Doc

from mlcore.analysis.cache import NO_CACHE, Cache
from mlcore.analysis.pipelines import Pipeline
from mlcore.analysis.tokens import Analysis, Token
from mlcore.batches import batches
from mlcore.documents import Document

_LONGEST_BLOCK = 3000
_LONGEST_SENTENCE = 250
_BATCH_CHARACTERS = 30_000
_COLUMNS: list[Any] = "ORTH SHAPE IS_STOP IS_PUNCT LIKE_NUM LEMMA POS TAG DEP HEAD".split()  # noqa: SIM905

# A line break before a small letter only wraps a sentence. Any other one ends a block.
_BLOCK = re.compile(r"\S(?:[^\r\n]|(?:\r\n|\r|\n)(?=[ \t]*[a-z]))*+")
# The tokenizer takes quadratic time on a run without spaces, so a long one is given in pieces.
_PIECE = re.compile(r"(?=[\s\S])(?:\S{0,100}+\s++)*+\S{0,100}")
# spaCy takes the end of "at 4 °C." or "of SiC." for an abbreviation, which would hide a span's end.
_FULL_STOP = re.compile(r"(?:(?<=[A-Z])|(?<=\b\w))\.(?:\s+[A-Z]|\s*$)")
# Marks of no width, and code points that spaCy or CRFsuite cannot hold.
_UNREADABLE = re.compile(r"[\x00\u200b\ufeff\ud800-\udfff]")


class _Stored(msgspec.Struct, array_like=True):
    tokens: list[Token]
    sentence_stops: list[int]
    block_stops: list[int]


def analyse(
    documents: Iterable[Document],
    pipeline: Pipeline,
    cache: Cache = NO_CACHE,
    *,
    parse: bool = True,
) -> Iterator[Analysis]:
    """Analyse the documents in order. Without `parse` they are only tokenised, which is quick."""
    maker = f"analysis 2 {pipeline.identity} {parse}"
    for batch in batches(documents, lambda one: max(len(one.text), 100), _BATCH_CHARACTERS):
        known = [_recalled(document, cache.get(maker, document.text)) for document in batch]
        new = [Analysis(d, [], [], []) for d, one in zip(batch, known, strict=True) if not one]
        blocks = (
            (block, (analysis, starts))
            for analysis in new
            for block, starts in _tokenised(analysis.document.text, pipeline)
        )
        parsed = pipeline.nlp.pipe(blocks, as_tuples=True, batch_size=32) if parse else blocks
        for block, (analysis, starts) in parsed:
            _append(analysis, block, starts)
        for analysis in new:
            stops = ([one.stop for one in runs] for runs in (analysis.sentences, analysis.blocks))
            stored = msgspec.msgpack.encode(_Stored(analysis.tokens, *stops))
            cache.put(maker, analysis.document.text, stored)
        fresh = iter(new)
        yield from (analysis or next(fresh) for analysis in known)


def words_of(text: str, pipeline: Pipeline) -> Iterator[list[str]]:
    """The words of each block, without the cost of parsing."""
    return ([token.text for token in block] for block, _ in _tokenised(text, pipeline))


def _recalled(document: Document, content: bytes | None) -> Analysis | None:
    try:
        stored = msgspec.msgpack.decode(content or b"", type=_Stored)
    except msgspec.DecodeError:
        return None
    sentences, blocks = (
        [range(*ends) for ends in pairwise([0, *stops])]
        for stops in (stored.sentence_stops, stored.block_stops)
    )
    return Analysis(document, stored.tokens, sentences, blocks)


def _tokenised(text: str, pipeline: Pipeline) -> Iterator[tuple[Doc, Sequence[int]]]:
    """Each block without white space tokens, which mislead the parser, and its tokens' starts."""
    text = _UNREADABLE.sub(" ", text)
    for start, end in _blocks(text):
        if words := list(_words(text, start, end, pipeline)):
            starts, texts, norms = zip(*words, strict=True)
            block = Doc(pipeline.nlp.vocab, words=list(texts))
            column: Any = np.array(norms, dtype=np.uint64)
            yield block.from_array("NORM", column), starts


def _words(text: str, start: int, end: int, pipeline: Pipeline) -> Iterator[tuple[int, str, int]]:
    """Each token's start, text and normal form."""
    vocabulary = pipeline.nlp.vocab
    for piece in _PIECE.finditer(text, start, end):
        for token in pipeline.nlp.make_doc(piece[0]):
            first, word = piece.start() + token.idx, token.text
            last = first + len(word) - 1
            if 0 < word.find(".") == len(word) - 1 and _FULL_STOP.match(text, last, end):
                yield first, word[:-1], vocabulary[word[:-1]].norm
                yield last, ".", vocabulary["."].norm
            elif not word.isspace():
                yield first, word, token.norm


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    for match in _BLOCK.finditer(text):
        start, end = match.span()
        while end - start > _LONGEST_BLOCK:
            limit = start + _LONGEST_BLOCK
            cuts = (text.rfind(mark, start, limit) + 1 for mark in (". ", ".\n", ".\r", " ", "\n"))
            cut = next((cut for cut in cuts if cut > start), limit)
            yield start, cut
            start = cut
        yield start, end


def _append(analysis: Analysis, block: Doc, starts: Sequence[int]) -> None:
    base = len(analysis.tokens)
    chunks = _chunk_places(block)
    strings = block.vocab.strings
    for index, (start, row) in enumerate(
        zip(starts, block.to_array(_COLUMNS).tolist(), strict=True)
    ):
        text, shape, stop, punctuation, number, lemma, pos, tag, dependency, offset = row
        # A head's offset is signed, and the array is not.
        head = (base + index + offset) % 2**64 if offset else None
        word = strings[text]
        analysis.tokens.append(
            Token(
                start,
                start + len(word),
                word,
                strings[shape],
                bool(stop),
                bool(punctuation),
                bool(number),
                strings[lemma].lower(),
                strings[pos],
                strings[tag],
                strings[dependency],
                head,
                chunks.get(index, ""),
            )
        )
    analysis.blocks.append(range(base, base + len(block)))
    for sentence in block.sents if block.has_annotation("SENT_START") else [block[:]]:
        for first in range(sentence.start, sentence.end, _LONGEST_SENTENCE):
            stop = min(first + _LONGEST_SENTENCE, sentence.end)
            analysis.sentences.append(range(base + first, base + stop))


def _chunk_places(block: Doc) -> dict[int, str]:
    """Where each token stands in its noun phrase."""
    if block.vocab.get_noun_chunks is None or not block.has_annotation("DEP"):
        return {}
    places: dict[int, str] = {}
    for chunk in block.noun_chunks:
        places |= dict.fromkeys(range(chunk.start, chunk.end), "inside")
        places[chunk.start] = "first"
        places[chunk.end - 1] = "last" if len(chunk) > 1 else "only"
    return places
