"""Whether one phrase could be short for another."""

_LONGEST = 12


def abbreviates(short: str, phrase: str) -> bool:
    """True if `short` has a capital, starts as `phrase` does, and its letters follow in order."""
    if not 2 <= len(short) <= min(_LONGEST, len(phrase) // 2) or short == short.lower():
        return False
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalpha()]
    rest = iter(phrase.lower())
    return letters[:1] == [next(rest)] and all(letter in rest for letter in letters[1:])
