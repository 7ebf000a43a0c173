"""A text as the models see it. Plain data, so that using it needs no spaCy."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from mlcore.documents import Document


class Token(NamedTuple):
    """`head` is a token's index, or None at a root. What the pipeline cannot tell is empty."""

    start: int
    end: int
    text: str
    shape: str = ""
    is_stop: bool = False
    is_punctuation: bool = False
    like_number: bool = False
    lemma: str = ""
    pos: str = ""
    tag: str = ""
    dependency: str = ""
    head: int | None = None
    chunk: str = ""

    @property
    def base_form(self) -> str:
        return self.lemma or self.text.lower()


@dataclass(frozen=True, slots=True)
class Analysis:
    """A document's tokens, none of them white space, and its sentences as ranges of them.

    A block is a line or a paragraph. Where the text was not parsed, the sentences are the blocks.
    """

    document: Document
    tokens: list[Token]
    sentences: list[range]
    blocks: list[range]

    def covering(self, start: int, end: int) -> range:
        """The tokens that these characters touch."""
        first = bisect_right(self.tokens, start, key=lambda token: token.end)
        return range(first, bisect_left(self.tokens, end, key=lambda token: token.start))

    def offsets(self, tokens: range) -> tuple[int, int]:
        return self.tokens[tokens[0]].start, self.tokens[tokens[-1]].end

    def phrase(self, tokens: range) -> str:
        """The same for each occurrence of these words, whatever its case and spacing."""
        return " ".join([token.text for token in self.tokens[tokens.start : tokens.stop]]).lower()

    def sentence_number(self, token: int) -> int:
        return bisect_right(self.sentences, token, key=lambda sentence: sentence.stop)
