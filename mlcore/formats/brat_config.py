"""brat's annotation.conf, as a schema."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec.structs import replace

from mlcore.annotations import MAX_NAME_LENGTH, NAME_PATTERN
from mlcore.formats import limits
from mlcore.formats.losses import Losses
from mlcore.formats.sources import SourceFile, numbered_lines
from mlcore.schema import (
    AttributeType,
    DrawnType,
    Ends,
    Overlap,
    RelationType,
    Role,
    Schema,
    SpanType,
)

_SECTIONS = ("entities", "spans", "relations", "events", "attributes")
_ROLE = re.compile(r"(.+?)(\?|\*|\+|\{(\d{1,9})(?:-(\d{1,9}))?\})?")
_REPEATS = {None: (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
# These files have no escapes, and give a meaning to what this finds.
_RESERVED = re.compile(r"[,|\r\n]|^[#!<\[]")
_ANY_OVERLAP = Overlap(ends=Ends())
_OVERLAP_NAMES = ("<OVERLAP>", "ENTITY-NESTING")
_WAYS: tuple[Literal["contain", "equal", "cross"], ...] = ("contain", "equal", "cross")

Drawn = TypeVar("Drawn", bound=DrawnType)


@dataclass(frozen=True)
class _Term:
    name: str
    arguments: tuple[tuple[str, tuple[str, ...]], ...]
    parents: tuple[str, ...]

    def option(self, name: str) -> tuple[str, ...]:
        return dict(self.arguments).get(name, ())

    def roles(self) -> list[tuple[str, tuple[str, ...]]]:
        return [(role, types) for role, types in self.arguments if not role.startswith("<")]


def read_types(file: SourceFile) -> Schema:
    terms = _read_terms(file)
    entities = [term.name for term in terms["entities"] + terms["spans"]]
    groups = {
        "<ENTITY>": entities,
        "<EVENT>": [term.name for term in terms["events"]],
        "<RELATION>": [term.name for term in terms["relations"]],
    }

    def expand(names: Sequence[str]) -> tuple[str, ...]:
        expanded = (member for name in names for member in groups.get(name, [name]))
        return () if "<ANY>" in names else tuple(dict.fromkeys(expanded))

    spans = {
        term.name: SpanType(name=term.name, parents=term.parents)
        for term in terms["entities"] + terms["spans"]
    }
    for term in terms["events"]:
        roles = tuple(_role(role, expand(types)) for role, types in term.roles())
        spans[term.name] = SpanType(name=term.name, event=True, roles=roles, parents=term.parents)
    relations: dict[str, RelationType] = {}
    for term in terms["relations"]:
        (first, sources), (second, targets) = term.roles()
        properties = "-".join(term.option("<REL-TYPE>")).split("-")
        fresh = RelationType(name=term.name, roles=(first, second), parents=term.parents)
        earlier = relations.get(term.name, fresh)
        ends = Ends(sources=expand(sources), targets=expand(targets))
        unlimited = ends == Ends() or (term.name in relations and not earlier.allowed)
        relations[term.name] = replace(
            earlier,
            symmetric=earlier.symmetric or "symmetric" in properties,
            transitive=earlier.transitive or "transitive" in properties,
            allowed=() if unlimited else (*earlier.allowed, ends),
        )
    attributes = {
        term.name: AttributeType(
            name=term.name,
            targets=expand(term.option("Arg")),
            values=term.option("Value"),
            default="".join(term.option("<DEFAULT>")),
        )
        for term in terms["attributes"]
    }
    overlaps = tuple(_overlap(term, expand) for term in terms["overlaps"])
    return Schema(
        spans=tuple(spans.values()),
        relations=tuple(relations.values()),
        attributes=tuple(attributes.values()),
        overlaps=() if _ANY_OVERLAP in overlaps else overlaps,
    )


def _overlap(term: _Term, expand: Callable[[Sequence[str]], tuple[str, ...]]) -> Overlap:
    first, second = (expand(types) for _, types in term.roles())
    if term.name == "ENTITY-NESTING":
        return Overlap(ends=Ends(sources=first, targets=second), ways=("contain",))
    ways = tuple(way for way in _WAYS if way in term.option("<OVL-TYPE>"))
    return Overlap(ends=Ends(sources=first, targets=second), ways=ways)


def config_lines(file: SourceFile) -> Iterator[tuple[int, str, str]]:
    """Each line that says something, with its number and its section."""
    section = ""
    for number, line in numbered_lines(file.text()):
        if heading := re.fullmatch(r"\[(.*)\]", line.strip()):
            section = heading[1].strip().lower()
        elif line.strip().strip("-") and not line.lstrip().startswith("#"):
            yield number, section, line.rstrip()


def _read_terms(file: SourceFile) -> dict[str, list[_Term]]:
    terms: dict[str, list[_Term]] = {section: [] for section in (*_SECTIONS, "overlaps")}
    macros: dict[tuple[str, str], tuple[str, ...]] = {}
    parents: list[tuple[int, _Term]] = []
    for number, section, line in config_lines(file):
        if section not in _SECTIONS:
            raise file.error(number, f"Expected this line under one of {', '.join(_SECTIONS)}.")

        def names_in(value: str, section: str = section) -> tuple[str, ...]:
            names = [name.strip() for name in value.split("|")]
            return tuple(
                dict.fromkeys(n for name in names for n in macros.get((section, name), (name,)))
            )

        if macro := re.fullmatch(r"\s*(<[^>]+>)\s*=(.*)", line):
            macros[section, macro[1]] = names_in(macro[2])
            continue
        name, *rest = line.split(None, 1)
        depth = len(line) - len(line.lstrip())
        parents = [(level, term) for level, term in parents if level < depth]
        arguments: list[tuple[str, tuple[str, ...]]] = []
        for argument in filter(None, map(str.strip, "".join(rest).split(","))):
            role, colon, value = argument.partition(":")
            if argument == "<INHERIT>":
                arguments += parents[-1][1].arguments if parents else ()
            elif colon:
                arguments.append((role.strip(), names_in(value)))
            else:
                message = f"“{line.strip()[:60]}” is not a type: a name cannot hold a space."
                raise file.error(number, f"{message} Join its words with - or _.")
        if len(parents) >= limits.MAX_NESTING:
            raise file.error(number, limits.TOO_DEEP)
        term = _Term(name, tuple(arguments), tuple(parent.name for _, parent in parents))
        if name in _OVERLAP_NAMES:
            _check(term, "relations", file, number)
            terms["overlaps"].append(term)
        elif name.startswith("!"):
            _check(_Term(name, (), ()), "", file, number)
            parents.append((depth, term))
        elif not name.startswith("<"):
            parents.append((depth, term))
            _check(term, section, file, number)
            terms[section].append(term)
    return terms


def _check(term: _Term, section: str, file: SourceFile, number: int) -> None:
    typed = [(role, types) for role, types in term.roles() if role != "Value"]
    for name in (term.name, *(name for role, types in typed for name in (role, *types))):
        if not re.match(NAME_PATTERN, name) or len(name) > MAX_NAME_LENGTH:
            message = (
                f"“{name[:60]}” is not a name: it is empty, too long, or has a space or colon."
            )
            raise file.error(number, message)
    if section == "relations" and len(term.roles()) != 2:
        raise file.error(number, f"{term.name} needs two arguments, as in “Arg1:Type, Arg2:Type”.")


def _role(declaration: str, allowed: tuple[str, ...]) -> Role:
    parts = _ROLE.fullmatch(declaration)
    assert parts, "any name that is not empty matches"
    name, repeat, least, most = parts.groups()
    low, high = (int(least), int(most or least)) if least else _REPEATS[repeat]
    return Role(name=name, allowed=allowed, least=low, most=high)


def write_types(schema: Schema) -> str:
    # brat shows nested spans as errors unless it is told that they may overlap.
    overlaps = [_overlap_line(overlap) for overlap in schema.overlaps or [_ANY_OVERLAP]]
    entities = [span for span in schema.spans if not span.event]
    events = [span for span in schema.spans if span.event]
    return write_sections(
        {
            "entities": _tree(entities, lambda span: [span.name]),
            "relations": [*overlaps, *_tree(schema.relations, _relation_lines)],
            "events": _tree(events, lambda span: [_event_line(span)]),
            "attributes": [_attribute_line(attribute) for attribute in schema.attributes],
        }
    )


def _tree(types: Sequence[Drawn], lines_of: Callable[[Drawn], Iterable[str]]) -> list[str]:
    """Each type indented under its parents. One that is no longer a type becomes a heading."""
    by_path = {(*drawn.parents, drawn.name): drawn for drawn in types}
    order: dict[tuple[str, ...], tuple[int, ...]] = {(): ()}
    for path in by_path:
        for depth in range(1, len(path) + 1):
            order.setdefault(path[:depth], (*order[path[: depth - 1]], len(order)))
    return [
        "\t" * (len(path) - 1) + line
        for path in sorted(filter(None, order), key=order.__getitem__)
        for line in (lines_of(by_path[path]) if path in by_path else [f"!{path[-1].lstrip('!')}"])
    ]


def _overlap_line(overlap: Overlap) -> str:
    ends = f"Arg1:{_any_of(overlap.ends.sources)}, Arg2:{_any_of(overlap.ends.targets)}"
    return f"<OVERLAP>\t{ends}, <OVL-TYPE>:{_any_of(overlap.ways)}"


def writable(schema: Schema, losses: Losses) -> Schema:
    """Without the declarations that could not be read back. A reader finds those in the data."""

    def fits(*words: str) -> bool:
        if reserved := any(map(_RESERVED.search, words)):
            losses.add("declarations with a reserved character", "annotation.conf", words[0])
        return not reserved

    return replace(
        schema,
        spans=tuple(
            span
            for span in schema.spans
            if fits(span.name, *(w for role in span.roles for w in (role.name, *role.allowed)))
        ),
        relations=tuple(
            r
            for r in schema.relations
            if fits(r.name, *r.roles, *(w for e in r.allowed for w in (*e.sources, *e.targets)))
        ),
        attributes=tuple(
            a for a in schema.attributes if fits(a.name, a.default, *a.targets, *a.values)
        ),
    )


def write_sections(sections: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(
        "".join(f"{line}\n" for line in ([f"[{name}]", *lines] if name else lines))
        for name, lines in sections.items()
    )


def _any_of(names: Sequence[str]) -> str:
    return "|".join(names) or "<ANY>"


def _relation_lines(relation: RelationType) -> Iterator[str]:
    properties = "-".join(p for p in ("symmetric", "transitive") if getattr(relation, p))
    first, second = relation.roles
    for ends in relation.allowed or (Ends(),):
        line = f"{relation.name}\t{first}:{_any_of(ends.sources)}, {second}:{_any_of(ends.targets)}"
        yield f"{line}, <REL-TYPE>:{properties}" if properties else line


def _event_line(span: SpanType) -> str:
    roles = (f"{role.name}{_repeat(role)}:{_any_of(role.allowed)}" for role in span.roles)
    return f"{span.name}\t{', '.join(roles)}".rstrip()


def _repeat(role: Role) -> str:
    marks = {bounds: mark or "" for mark, bounds in _REPEATS.items()}
    bounded = "+" if role.most is None else f"{{{role.least}-{role.most}}}"
    return marks.get((role.least, role.most), bounded)


def _attribute_line(attribute: AttributeType) -> str:
    line = f"{attribute.name}\tArg:{_any_of(attribute.targets)}"
    if attribute.values:
        line += f", Value:{'|'.join(attribute.values)}"
    return f"{line}, <DEFAULT>:{attribute.default}" if attribute.default else line
