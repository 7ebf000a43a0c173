"""CoNLL-U: ten columns for each word. Entity tags, if it has any, are in the last or after it."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from mlcore.documents import Document, Source
from mlcore.formats import iob
from mlcore.formats.corpus import Corpus
from mlcore.formats.iob_layout import MARKER, TAG, Layout
from mlcore.formats.sources import SourceFile, numbered_lines

SUFFIX = ".conllu"

_COLUMNS = 10
# An id, five cells, and a head. A range stands for several words, and a decimal for none.
_ROW = re.compile(r"\d+([-.]\d+)?\t(?:[^\t]*\t){5}(?:\d+|_)(?:\t[^\t]*){3,}")
_TAG_IN_MISC = re.compile(
    r"(?:^|\|)(?i:ner?|ner_?tag|(?:name|entity)(?-i:(?==O\b|=[BIESLU][-_])))=([^|]+)"
)
_TEXT = re.compile(r"#\s*text\s*=(.*)")


def looks_like(head: str) -> bool:
    """With tags in an earlier column, it is only IOB with many columns."""
    lines = (line for _, line in numbered_lines(head) if line.strip() and line[0] != "#")
    rows = list(islice(lines, 50))
    fitting = sum(bool(_ROW.fullmatch(row)) and "O" not in row.split("\t")[3:9] for row in rows)
    return 2 * fitting > len(rows)


def read_conllu(file: SourceFile, text: str, corpus: Corpus) -> list[Document]:
    lines = [line for _, line in numbered_lines(text)]
    words = dict(_words(file, lines))
    if not words:
        raise file.error(None, "It has no line with a word.")
    tags = {index: _tags(cells) for index, cells in words.items()}
    width = max(map(len, tags.values()))
    columns = [[own[at] for own in tags.values() if at < len(own)] for at in range(width)]
    if not (tagged := [at for at, column in enumerate(columns) if _holds_tags(column)]):
        message = "It has no entity tags such as NER=B-Type, so only its text was read."
        corpus.remark(file.name, None, message)
        texts = list(filter(None, map(_text_of, _documents(lines, words))))
        named = zip(iob.names_in(file, len(texts)), texts, strict=True)
        return [Document(name, own, source=Source(file.name)) for name, own in named]
    corpus.remark(file.name, None, "Its words and entity tags were read, and not its syntax.")

    def as_iob(index: int, line: str) -> str:
        if index not in words:
            return "" if not line.strip() else "# newdoc" if MARKER.match(line) else "#"
        own = (tags[index][at] if at < len(tags[index]) else "" for at in tagged)
        return "\t".join((words[index][1], *map(_prefixed, own)))

    layout = Layout("\t", width=len(tagged) + 1, tags=tuple(range(1, len(tagged) + 1)))
    return iob.read_iob(file, "\n".join(map(as_iob, range(len(lines)), lines)), corpus, layout)


def _words(file: SourceFile, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    for index, line in enumerate(lines):
        if row := _ROW.fullmatch(line):
            if not row[1]:
                yield index, line.split("\t")
        elif line.strip() and not line.startswith("#"):
            expected = f"CoNLL-U's {_COLUMNS} columns, parted by tabs"
            raise file.error(index + 1, f"Expected {expected}, not “{line.strip()[:60]}”.")


def _tags(cells: list[str]) -> list[str]:
    """What may be a tag: one within MISC, then MISC itself and each later cell."""
    named = _TAG_IN_MISC.search(cells[_COLUMNS - 1])
    others = ("" if "=" in cell else cell.strip() for cell in cells[_COLUMNS - 1 :])
    return [_prefixed(named[1].strip()) if named else "", *others]


def _holds_tags(column: list[str]) -> bool:
    return any(len(cell) > 1 or cell == "O" for cell in column if TAG.fullmatch(cell))


def _prefixed(cell: str) -> str:
    return "O" if cell in ("", "_", "*") else cell if TAG.fullmatch(cell) else f"I-{cell}"


def _documents(lines: list[str], words: dict[int, list[str]]) -> Iterator[list[str]]:
    """Each document's sentences: as its comments give them, or else made of their words."""
    sentences: list[str] = []
    for _, run in groupby(range(len(lines)), key=lambda index: bool(lines[index].strip())):
        own = list(run)
        if any(MARKER.match(lines[index]) for index in own):
            yield sentences
            sentences = []
        given = next(filter(None, (_TEXT.match(lines[index]) for index in own)), None)
        rows = (words[index] for index in own if index in words)
        spaced = (row[1] + ("" if "SpaceAfter=No" in row[_COLUMNS - 1] else " ") for row in rows)
        sentences.append((given[1] if given else "".join(spaced)).strip())
    yield sentences


def _text_of(sentences: list[str]) -> str:
    return "".join(f"{sentence}\n" for sentence in sentences if sentence)
