"""WordNet's senses of a word, from a folder of its database files."""

import io
import threading
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mlcore.errors import UserError

_PARTS_OF_SPEECH = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r", "": None}
_LEXICOGRAPHER_FILES = 45


class Entry(NamedTuple):
    """The commonest senses, the nearest hypernym of each, and all hypernyms of all senses."""

    senses: tuple[str, ...] = ()
    above: tuple[str, ...] = ()
    hypernyms: tuple[str, ...] = ()


@cache
def opened(folder: str) -> Callable[[str, str], Entry]:
    """Looks up a lemma with its universal part of speech."""
    reader = _reader(folder)
    # The reader seeks in files that it keeps open.
    reading = threading.Lock()

    @lru_cache(maxsize=100_000)
    def entry(lemma: str, pos: str) -> Entry:
        if pos not in _PARTS_OF_SPEECH:
            return Entry()
        with reading:
            senses = reader.synsets(lemma, _PARTS_OF_SPEECH[pos])
            nearest = (sorted(one.name() for one in sense.hypernyms()) for sense in senses[:4])
            paths = (path for sense in senses for path in sense.hypernym_paths())
            return Entry(
                tuple(sense.name() for sense in senses[:4]),
                tuple(names[0] if names else "ND" for names in nearest),
                tuple(sorted({one.name() for path in paths for one in path[:-1]})),
            )

    return entry


def _reader(folder: str) -> Any:
    import nltk  # It is slow to import, and few recipes need it.
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def open(self, file: str) -> Any:
            """Debian's WordNet lacks this list of names, and nothing here uses them."""
            if file == "lexnames":
                return io.StringIO("".join(f"{n} {n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            """It would look for NLTK's own download, to serve other languages."""

    if not Path(folder, "data.noun").is_file():
        raise UserError(f"{folder} does not hold WordNet's database files, such as data.noun.")
    # NLTK reads only from the folders that are listed here.
    nltk.data.path.append(folder)
    try:
        with warnings.catch_warnings(action="ignore"):
            return Reader(folder, None)
    except Exception as error:  # It raises whatever a damaged line leads to.
        raise UserError(f"WordNet could not be read from {folder}: {error}") from error
