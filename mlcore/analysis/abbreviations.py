"""Abbreviations, and the phrases that they stand for."""

from collections.abc import Iterator

from mlcore.analysis.tokens import Analysis

_MOST_CHARACTERS = 12
_MOST_TOKENS = 8


def abbreviates(short: str, phrase: str) -> bool:
    """True if `short` has a capital, starts as `phrase` does, and its letters follow in order."""
    if not 2 <= len(short) <= min(_MOST_CHARACTERS, len(phrase) // 2) or short == short.lower():
        return False
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalpha()]
    rest = iter(phrase.lower())
    return letters[:1] == [next(rest)] and all(letter in rest for letter in letters[1:])


def is_spelt_by(short: str, phrase: str) -> bool:
    """True if `short` is much the shorter, and `phrase` has its letters in order."""
    if len(short) > min(_MOST_CHARACTERS, len(phrase) // 2):
        return False
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    rest = iter(phrase.lower())
    return len(letters) > 1 and all(letter in rest for letter in letters)


def definitions(analysis: Analysis) -> Iterator[tuple[str, range]]:
    """Each abbreviation that follows its phrase in brackets, and the phrase's tokens."""
    tokens = analysis.tokens
    for bracket in range(1, len(tokens) - 2):
        if tokens[bracket].text == "(" and tokens[bracket + 2].text in (")", ",", ";"):
            short = tokens[bracket + 1].text
            reach = min(2 * len(short), _MOST_TOKENS)
            for first in reversed(range(max(bracket - reach, 0), bracket)):
                phrase = range(first, bracket)
                if abbreviates(short, analysis.document.text[slice(*analysis.offsets(phrase))]):
                    yield short, phrase
                    break
