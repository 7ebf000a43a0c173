"""SemEval-2018 Task 7: XML texts with inline entities, and files of relations between them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import commonpath
from typing import NamedTuple
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from mlcore.annotations import MAX_NAME_LENGTH, Relation, Span
from mlcore.documents import UNTYPED, Document, Source
from mlcore.formats import limits
from mlcore.formats.corpus import BadFilesError
from mlcore.formats.layers import trimmed
from mlcore.formats.sources import SourceFile, numbered_lines, safe_name
from mlcore.schema_templates import TEMPLATES

SCHEMA = TEMPLATES["semeval2018-task7"].schema

_ID = r"\s*([^\s(),]+\.\d+)\s*"
_PAIR = re.compile(
    rf"([^\s:(),\x00]{{0,{MAX_NAME_LENGTH}}})\s*\({_ID},{_ID}(,\s*REVERSE\s*)?\)", re.I
)
_DEV_LIST = re.compile(r"(?:1\.[12]|2)[ \t]+[A-Z]\d\d-\d{4}")
_TEXT_TAG = re.compile(r"<text\s+id\s*=")
_NO_ENTITIES = "It uses XML entities or an outside file, which are never read. Write them out."


def looks_like_texts(text: str) -> bool:
    head = text[:20_000].lstrip()
    return head.startswith("<") and bool(_TEXT_TAG.search(head))


def looks_like_relations(text: str) -> bool:
    return _mostly(_PAIR, text)


def looks_like_dev_list(text: str) -> bool:
    """The task's list of the training texts that it set aside for development."""
    return _mostly(_DEV_LIST, text)


def _mostly(pattern: re.Pattern[str], text: str) -> bool:
    lines = list(filter(None, map(str.strip, text[:2000].splitlines())))
    return 2 * sum(bool(pattern.fullmatch(line)) for line in lines) >= len(lines) > 0


class Pair(NamedTuple):
    line: int
    type: str
    source: str
    target: str


@dataclass(eq=False)
class _Text:
    """`spans` go by entity id, and `links` are (type, source, target) in order of arrival."""

    name: str
    text: str
    spans: dict[str, Span]
    links: dict[tuple[str, str, str], None] = field(default_factory=dict)

    def relations(self) -> Iterator[Relation]:
        keyed = {frozenset(ends) for kind, *ends in self.links if kind != UNTYPED}
        links = (
            link for link in self.links if link[0] != UNTYPED or frozenset(link[1:]) not in keyed
        )
        for number, (kind, source, target) in enumerate(links, 1):
            ends = self.spans[source].id, self.spans[target].id
            yield Relation(
                id=f"R{number}", type=kind, origin="imported", source=ends[0], target=ends[1]
            )


@dataclass(eq=False)
class TextFile:
    file: SourceFile
    texts: list[_Text]
    by_entity: dict[str, _Text]
    has_keys: bool = False

    def text_of(self, pair: Pair) -> _Text | None:
        text = self.by_entity.get(pair.source)
        return text if text and pair.target in text.spans else None

    def documents(self) -> list[Document]:
        return [
            Document(
                text.name,
                text.text,
                (*text.spans.values(), *text.relations()),
                spans_only=not self.has_keys,
                source=Source(self.file.name),
            )
            for text in self.texts
        ]


def read_texts(file: SourceFile, xml: str) -> TextFile:
    parser = DefusedExpatParser()
    skipped = xml.count("\n", 0, len(xml) - len(xml.lstrip()))
    handler = _Handler(file, parser, skipped)
    parser.setContentHandler(handler)
    try:
        parser.feed(xml.lstrip())
        parser.close()
    except SAXParseException as error:
        line = skipped + (error.getLineNumber() or 1)
        raise file.error(line, f"It is not well-formed XML: {error.getMessage()}.") from error
    except DefusedXmlException as error:
        raise handler.error(_NO_ENTITIES) from error
    if not handler.texts:
        raise file.error(None, "It has no <text id=…> element.")
    return TextFile(file, handler.texts, {key: t for t in handler.texts for key in t.spans})


class _Handler(ContentHandler):
    """Gathers a text's characters and entities. Each child of <text> starts a line."""

    def __init__(self, file: SourceFile, parser: DefusedExpatParser, skipped: int) -> None:
        super().__init__()
        self.file, self.parser, self.skipped = file, parser, skipped
        self.texts: list[_Text] = []
        self.seen: set[str] = set()
        self.open: list[tuple[str, int]] = []
        self.text_depth: int | None = None
        self.pieces: list[str] = []
        self.length = 0
        self.breaks: list[int] = []
        self.entities: dict[str, tuple[int, int]] = {}

    def error(self, message: str) -> BadFilesError:
        return self.file.error(self.skipped + self.parser.getLineNumber(), message)

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        key = attrs.get("id", "").strip()
        if len(self.open) >= limits.MAX_NESTING:
            raise self.error(limits.TOO_DEEP)
        if name in ("text", "entity") and not safe_name(key):
            raise self.error(f"This <{name}> has no id.")
        if name == "text":
            if self.text_depth is not None:
                raise self.error("This <text> is inside another.")
            self.text_depth = len(self.open)
            self.pieces, self.length, self.breaks, self.entities = [], 0, [], {}
        elif name == "entity":
            if self.text_depth is None:
                raise self.error(f"The entity {key} is outside any <text>.")
            if key in self.seen:
                raise self.error(f"The entity id {key} is used twice, so relations are ambiguous.")
            self.seen.add(key)
            self.entities[key] = (self.length, self.length)
        elif self.text_depth == len(self.open) - 1:
            self.breaks.append(self.length)
        self.open.append((key, self.length))

    def endElement(self, name: str) -> None:
        key, start = self.open.pop()
        if name == "entity":
            self.entities[key] = (start, self.length)
        elif name == "text":
            self.text_depth = None
            self.texts.append(self._text(safe_name(key)))
        elif self.text_depth == len(self.open) - 1:
            self.breaks.append(self.length)

    def characters(self, content: str) -> None:
        if self.text_depth is not None:
            self.pieces.append(content)
            self.length += len(content)
        elif content.strip():
            raise self.error(f"“{content.strip()[:40]}” is outside any <text>.")

    def skippedEntity(self, name: str) -> None:
        raise self.error(_NO_ENTITIES)

    def _text(self, name: str) -> _Text:
        raw = "".join(self.pieces)
        cuts = zip([0, *self.breaks], [*self.breaks, len(raw)], strict=True)
        parts = [(a, b) for a, b in (trimmed(raw, *cut) for cut in cuts) if a < b]
        ends, shifts, length = [end for _, end in parts], [], 0
        for start, end in parts:
            shifts.append(length - start)
            length += end - start + 1
        spans = {}
        for number, (key, extent) in enumerate(self.entities.items(), 1):
            start, end = trimmed(raw, *extent)
            if start == end:
                raise self.error(f"The entity {key} holds no text.")
            shift = shifts[bisect_left(ends, end)]
            fragments = ((start + shift, end + shift),)
            spans[key] = Span(
                id=f"T{number}", type="Entity", origin="imported", fragments=fragments
            )
        return _Text(name, "\n".join(raw[start:end] for start, end in parts), spans)


def read_pairs(file: SourceFile, text: str) -> list[Pair]:
    pairs = []
    for number, line in numbered_lines(text):
        if match := _PAIR.fullmatch(line := line.strip()):
            kind, first, second, reverse = match.groups()
            if SCHEMA.relation_type(kind.upper()):
                kind = kind.upper()
            ends = (second, first) if reverse else (first, second)
            pairs.append(Pair(number, kind or UNTYPED, *ends))
        elif line and not line.startswith("#"):
            raise file.error(number, f"Expected TYPE(id,id) or (id,id), not “{line[:60]}”.")
    return pairs


def attach(file: SourceFile, pairs: Sequence[Pair], text_files: Sequence[TextFile]) -> None:
    """Give each pair to its text. Ids recur between files, so one that has them all goes first."""
    whole = [found for found in text_files if all(map(found.text_of, pairs))]
    likeness = [len(commonpath([found.file.name, file.name])) for found in whole]
    nearest = [found for found, n in zip(whole, likeness, strict=True) if n == max(likeness)]
    placed = []
    for pair in pairs:
        homes = [(found, text) for found in nearest or text_files if (text := found.text_of(pair))]
        if not homes:
            ids = f"{pair.source} and {pair.target}"
            raise file.error(pair.line, f"No text has both {ids}. Give its XML file too.")
        if len({(t.spans[pair.source], t.spans[pair.target], t.text) for _, t in homes}) > 1:
            names = " and ".join(found.file.name for found, _ in homes[:2])
            raise file.error(pair.line, f"It fits a text in both {names}. Import them apart.")
        placed += [(pair, *home) for home in homes]
    for pair, found, text in placed:
        text.links[pair.type, pair.source, pair.target] = None
        found.has_keys |= pair.type != UNTYPED
