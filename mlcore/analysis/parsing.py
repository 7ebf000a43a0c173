"""Runs a pipeline over documents of any length, keeping their offsets."""

import re
from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc

from mlcore.analysis.pipelines import Pipeline
from mlcore.analysis.tokens import Analysis, Token
from mlcore.documents import Document
from mlcore.progress import Advance

_LONGEST_BLOCK = 3000
_LONGEST_SENTENCE = 250
_BATCH_CHARACTERS = 50_000

# A line break before a small letter only wraps a sentence. Any other one ends a block.
_BLOCK = re.compile(r"\S(?:[^\r\n]|(?:\r\n|\r|\n)(?=[ \t]*[a-z]))*+")
# The tokenizer takes quadratic time on a run without spaces, so a long one is given in pieces.
_PIECE = re.compile(r"(?=[\s\S])(?:\S{0,100}+\s++)*+\S{0,100}")
# Marks of no width, and code points that spaCy or CRFsuite cannot hold.
_UNREADABLE = re.compile(r"[\x00\u200b\ufeff\ud800-\udfff]")


def analyse(
    documents: Iterable[Document], pipeline: Pipeline, advance: Advance = lambda _: None
) -> Iterator[list[Analysis]]:
    """Analyse the documents in order, a batch at a time. `advance` is told the characters done."""
    done = 0
    for batch in _batches(documents):
        analyses = [Analysis(document, [], []) for document in batch]
        blocks = (
            (block, (analysis, starts))
            for analysis in analyses
            for block, starts in _tokenised(analysis.document.text, pipeline)
        )
        for block, (analysis, starts) in pipeline.nlp.pipe(blocks, as_tuples=True, batch_size=32):
            _append(analysis, block, starts)
            done += starts[-1] - starts[0]
            advance(done)
        yield analyses


def words_of(text: str, pipeline: Pipeline) -> Iterator[list[str]]:
    """The words of each block, without the cost of parsing."""
    return ([token.text for token in block] for block, _ in _tokenised(text, pipeline))


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += max(len(document.text), 100)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _tokenised(text: str, pipeline: Pipeline) -> Iterator[tuple[Doc, list[int]]]:
    """Each block without white space tokens, which mislead the parser, and its tokens' starts."""
    text = _UNREADABLE.sub(" ", text)
    for start, end in _blocks(text):
        tokens, starts = [], []
        for piece in _PIECE.finditer(text, start, end):
            for token in pipeline.nlp.make_doc(piece[0]):
                if not token.is_space:
                    tokens.append(token)
                    starts.append(piece.start() + token.idx)
        if tokens:
            block = Doc(pipeline.nlp.vocab, words=[token.text for token in tokens])
            for copy, token in zip(block, tokens, strict=True):
                copy.norm_ = token.norm_
            yield block, starts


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
    analysis.tokens.extend(
        Token(
            start=start,
            end=start + len(token),
            text=token.text,
            shape=token.shape_,
            is_stop=token.is_stop,
            is_punctuation=token.is_punct,
            like_number=token.like_num,
            lemma=token.lemma_.lower(),
            pos=token.pos_,
            tag=token.tag_,
            dependency=token.dep_,
            head=None if token.head.i == token.i else base + token.head.i,
            chunk=chunks.get(token.i, ""),
        )
        for token, start in zip(block, starts, strict=True)
    )
    for sentence in block.sents:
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
