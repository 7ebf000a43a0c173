"""brat standoff: a text file, and annotation lines that point into it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from mlcore.annotations import (
    MAX_NAME_LENGTH,
    Attribute,
    Equivalence,
    Event,
    Fragment,
    Item,
    Note,
    Reference,
    Relation,
    Span,
    free_ids,
    references_of,
    spans_of,
    with_ids,
)
from mlcore.documents import Document, Source
from mlcore.edits import loose_ids
from mlcore.formats import offsets
from mlcore.formats.corpus import BadFilesError, Corpus, Problem
from mlcore.formats.losses import Losses
from mlcore.formats.sources import SourceFile, numbered_lines, safe_name

ANNOTATION_SUFFIXES = (".ann", ".a1", ".a2")

_NAME = rf"[^\s:\x00]{{1,{MAX_NAME_LENGTH}}}"
_ARGUMENT = rf"{_NAME}:{_NAME}"
_OFFSETS = r"[0-9]{1,12} +[0-9]{1,12}"
_START = re.compile(
    rf"(\*|[TREAMN#](?:[A-Za-z]*[0-9][^\s:\x00]{{0,99}}|[^\s:\x00]{{0,99}}(?=\t)))\s+({_NAME})?"
)
# What follows the id and the type, and an example to show when it does not.
_LINES = {
    "T": (rf"\s+({_OFFSETS}(?: *; *{_OFFSETS})*)(?:\s+(.*))?", "T1 Type 0 5 quoted text"),
    "R": (rf"\s+({_ARGUMENT})\s+({_ARGUMENT})(?:\t.*)?", "R1 Type Arg1:T1 Arg2:T2"),
    "E": (rf":({_NAME})((?:\s+{_ARGUMENT})*)(?:\t.*)?", "E1 Type:T1 Role:T2"),
    "*": (rf"((?:\s+{_NAME}){{2,}})", "* Type T1 T2"),
    "A": (rf"\s+({_NAME})(?:\s+(.*))?", "A1 Name T1 Value"),
    "N": (
        rf"\s+({_NAME})\s+({_NAME}):([^\s\x00]{{1,300}})(?:\s+(.*))?",
        "N1 Reference T1 DB:ID name",
    ),
    "#": (rf"\s+({_NAME})(?:\s+(.*))?", "#1 AnnotatorNotes T1 text"),
}
_LINES["M"] = _LINES["A"]
_PATTERNS = {letter: re.compile(pattern) for letter, (pattern, _) in _LINES.items()}
_PREFIXES = {Span: "T", Relation: "R", Event: "E", Attribute: "AM", Reference: "N", Note: "#"}
_TRIMMED_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_ID = re.compile(r"[A-Za-z#]+[0-9]+[^\s:]*")


def read_document(
    text_file: SourceFile, text: str, files: Sequence[SourceFile], corpus: Corpus
) -> Document:
    reader = _Reader(text, corpus)
    for file in files:
        for number, line in numbered_lines(file.text()):
            if line := line.strip():
                reader.read_line(line, (file.name, number))
    if not reader.errors:
        reader.check_references()
        reader.check_offsets()
    if reader.errors:
        raise BadFilesError(*reader.errors)
    source = Source(text_file.name, places=tuple(reader.places.values()))
    return Document(safe_name(text_file.stem), text, tuple(reader.items.values()), source=source)


class _Reader:
    def __init__(self, text: str, corpus: Corpus) -> None:
        self.text = text
        self.corpus = corpus
        self.items: dict[str, Item] = {}
        self.places: dict[str, tuple[str, int]] = {}
        self.quotes: dict[str, list[str]] = {}
        self.errors: list[Problem] = []
        self.last: Item | None = None

    def read_line(self, line: str, place: tuple[str, int]) -> None:
        if not (start := _START.match(line)):
            return self._read_tail(line, place)
        key, name = start.groups()
        rest = _PATTERNS[key[0]].fullmatch(line, start.end())
        if not name or not rest:
            message = f"Expected a line like “{_LINES[key[0]][1]}”, with no space in the type."
            return self.errors.append(Problem(*place, message))
        if key == "*":
            key = f"*{len(self.items) + 1}"
        item = self.last = _item(key, name, rest.groups(""))
        if self.items.setdefault(key, item) != item:
            message = f"The id {key} is already used on line {self.places[key][1]}."
            return self.errors.append(Problem(*place, message))
        self.places[key] = place
        if isinstance(item, Span):
            self.quotes[key] = [rest[2]] if rest[2] else []
        return None

    def _read_tail(self, line: str, place: tuple[str, int]) -> None:
        """Some tools write a line break into a quote or a note, though brat has no way to."""
        last = self.last
        if isinstance(last, Note):
            self.last = self.items[last.id] = replace(last, text=f"{last.text} {line}")
            self.corpus.remark(*place, f"This line was joined to the note {last.id} above it.")
        elif isinstance(last, Span) and line in self.text[last.start : last.end + 2 * len(line)]:
            quotes = self.quotes[last.id]
            quotes[1:] = [f"{quote} {line}" for quote in quotes[-1:]]
            self.corpus.remark(
                *place, f"This is the tail of {last.id}'s quoted text, not an annotation."
            )
        elif line.startswith("#"):
            self.corpus.remark(*place, "This comment is not an annotation, and was passed over.")
        else:
            message = f"“{line[:40]}” is not an annotation: those start with an id, such as T1."
            self.errors.append(Problem(*place, message))

    def check_references(self) -> None:
        for key in loose_ids(self.items):
            missing = [name for name in references_of(self.items[key]) if name not in self.items]
            reason = f"{missing[0]}, which is not defined" if missing else "the wrong kind of item"
            self.errors.append(Problem(*self.places[key], f"This line points to {reason}."))

    def check_offsets(self) -> None:
        spans = spans_of(self.items.values())
        moved, remark, faults = offsets.settled(spans, self.quotes, self.text)
        if remark:
            self.items.update((span.id, span) for span in moved)
            self.corpus.remark(*self.places[remark[0]], remark[1])
        self.errors += [Problem(*self.places[key], message) for key, message in faults]


def _item(key: str, name: str, fields: Sequence[str]) -> Item:
    match key[0]:
        case "T":
            edges = map(int, fields[0].replace(";", " ").split())
            fragments = tuple(zip(edges, edges, strict=True))
            return Span(id=key, type=name, origin="imported", fragments=fragments)
        case "R":
            (first, source), (second, target) = map(_argument, fields)
            if (first, second) == ("Arg2", "Arg1"):
                first, source, second, target = second, target, first, source
            return Relation(
                id=key,
                type=name,
                origin="imported",
                source=source,
                target=target,
                roles=(first, second),
            )
        case "E":
            arguments = tuple(map(_argument, fields[1].split()))
            return Event(
                id=key, type=name, origin="imported", trigger=fields[0], arguments=arguments
            )
        case "*":
            return Equivalence(
                id=key, type=name, origin="imported", members=tuple(fields[0].split())
            )
        case "N":
            target, database, entry, text = fields
            return Reference(
                id=key,
                type=name,
                origin="imported",
                target=target,
                database=database,
                key=entry,
                text=text,
            )
        case "#":
            return Note(id=key, type=name, origin="imported", target=fields[0], text=fields[1])
    return Attribute(id=key, type=name, origin="imported", target=fields[0], value=fields[1])


def _argument(field: str) -> tuple[str, str]:
    role, target = field.split(":")
    return role, target


def write_annotations(document: Document, losses: Losses) -> str:
    items: Sequence[Item] = document.items or ()
    names = _brat_ids(items)
    if names:
        items = [with_ids(item, lambda key: names.get(key, key)) for item in items]
    return "".join(f"{_line(item, document, losses)}\n" for item in items)


def _brat_ids(items: Sequence[Item]) -> dict[str, str]:
    """New ids for the items whose own brat would not read."""
    taken = {item.id for item in items}
    supply = {kind: free_ids(prefixes[0], taken) for kind, prefixes in _PREFIXES.items()}
    return {
        item.id: next(supply[type(item)])
        for item in items
        if (prefixes := _PREFIXES.get(type(item)))
        and not (item.id[0] in prefixes and _ID.fullmatch(item.id))
    }


def _line(item: Item, document: Document, losses: Losses) -> str:
    def one_line(value: str) -> str:
        if (joined := re.sub(r"[\r\n]+", " ", value)) != value:
            losses.add("line breaks in notes and values", document.name, f"{item.id} {item.type}")
        return joined

    text, head = document.text, f"{item.id}\t{item.type}"
    match item:
        case Span():
            quote = item.quote(text)
            if "\n" in quote or "\r" in quote:
                item = replace(item, fragments=_within_lines(item.fragments, text))
                quote = item.quote(text)
            return f"{head} {offsets.written(item.fragments)}\t{quote}"
        case Relation():
            return f"{head} {item.roles[0]}:{item.source} {item.roles[1]}:{item.target}"
        case Event():
            arguments = "".join(f" {role}:{target}" for role, target in item.arguments)
            return f"{head}:{item.trigger}{arguments}"
        case Equivalence():
            return f"*\t{item.type} {' '.join(item.members)}"
        case Attribute():
            return f"{head} {item.target} {one_line(item.value)}".rstrip()
        case Reference():
            return f"{head} {item.target} {item.database}:{item.key}\t{one_line(item.text)}"
        case Note():
            return f"{head} {item.target}\t{one_line(item.text)}"


def _within_lines(fragments: Sequence[Fragment], text: str) -> tuple[Fragment, ...]:
    pieces = (match.span() for edges in fragments for match in _TRIMMED_LINE.finditer(text, *edges))
    return tuple(pieces) or ((fragments[0][0], fragments[0][0]),)
