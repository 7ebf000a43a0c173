"""brat's configuration files, as a schema."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import webcolors
from msgspec.structs import replace

from mlcore.annotations import MAX_NAME_LENGTH, NAME_PATTERN
from mlcore.formats.corpus import Losses
from mlcore.formats.sources import SourceFile, numbered_lines
from mlcore.schema import AttributeType, DrawnType, Ends, RelationType, Role, Schema, SpanType

CONFIG_NAMES = ("annotation.conf", "visual.conf", "kb_shortcuts.conf")

_SECTIONS = ("entities", "spans", "relations", "events", "attributes")
_ROLE = re.compile(r"(.+?)(\?|\*|\+|\{(\d{1,9})(?:-(\d{1,9}))?\})?")
_REPEATS = {None: (1, 1), "?": (0, 1), "*": (0, None), "+": (1, None)}
# These files have no escapes, and give a meaning to what this finds.
_RESERVED = re.compile(r"[,|\r\n]|^[#!<\[]")

Drawn = TypeVar("Drawn", bound=DrawnType)


@dataclass(frozen=True)
class _Term:
    name: str
    arguments: tuple[tuple[str, tuple[str, ...]], ...]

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

    spans = {name: SpanType(name=name) for name in entities}
    for term in terms["events"]:
        roles = tuple(_role(role, expand(types)) for role, types in term.roles())
        spans[term.name] = SpanType(name=term.name, event=True, roles=roles)
    relations: dict[str, RelationType] = {}
    for term in terms["relations"]:
        (first, sources), (second, targets) = term.roles()
        properties = "-".join(term.option("<REL-TYPE>")).split("-")
        earlier = relations.get(term.name, RelationType(name=term.name, roles=(first, second)))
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
    return Schema(
        spans=tuple(spans.values()),
        relations=tuple(relations.values()),
        attributes=tuple(attributes.values()),
    )


def _lines(file: SourceFile) -> Iterator[tuple[int, str, str]]:
    """Each line that says something, with its number and its section."""
    section = ""
    for number, line in numbered_lines(file.text()):
        if heading := re.fullmatch(r"\[(.*)\]", line.strip()):
            section = heading[1].strip().lower()
        elif line.strip().strip("-") and not line.lstrip().startswith("#"):
            yield number, section, line.rstrip()


def _read_terms(file: SourceFile) -> dict[str, list[_Term]]:
    terms: dict[str, list[_Term]] = {section: [] for section in _SECTIONS}
    macros: dict[tuple[str, str], tuple[str, ...]] = {}
    parents: list[tuple[int, _Term]] = []
    for number, section, line in _lines(file):
        if section not in terms:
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
        term = _Term(name, tuple(arguments))
        parents.append((depth, term))
        if not name.startswith(("!", "<")) and name != "ENTITY-NESTING":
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


def with_looks(schema: Schema, file: SourceFile) -> Schema:
    """The schema with the labels and colours of a visual.conf."""
    labels: dict[str, list[str]] = {}
    drawing: dict[str, dict[str, str]] = {}
    for _, section, line in _lines(file):
        if section == "labels":
            name, *forms = (form.strip() for form in line.split("|"))
            labels[name] = [form for form in forms if form]
        elif section == "drawing":
            settings = re.findall(r"(\w+)\s*:\s*([^\s,]+)", line)
            drawing.setdefault(line.split()[0], {}).update(settings)

    def dressed(drawn: Drawn, default: str, *properties: str) -> Drawn:
        forms = labels.get(drawn.name) or [drawn.label]
        colours = (
            drawing.get(name, {}).get(p) for name in (drawn.name, default) for p in properties
        )
        return replace(
            drawn,
            label=forms[0] if forms[0] != drawn.name else "",
            short=forms[-1] if len(forms) > 1 else drawn.short,
            colour=_colour(next(filter(None, colours), "")) or drawn.colour,
        )

    return replace(
        schema,
        spans=tuple(dressed(span, "SPAN_DEFAULT", "bgColor") for span in schema.spans),
        relations=tuple(dressed(r, "ARC_DEFAULT", "color", "bgColor") for r in schema.relations),
    )


def _colour(value: str) -> str:
    try:
        convert = webcolors.normalize_hex if value.startswith("#") else webcolors.name_to_hex
        return str(convert(value))
    except ValueError:
        return ""


def with_keys(schema: Schema, file: SourceFile) -> Schema:
    """The schema with the keys of a kb_shortcuts.conf."""
    pairs = (line.split() for _, _, line in _lines(file))
    keys = {p[1]: p[0].lower() for p in pairs if len(p) == 2 and re.fullmatch(r"[A-Za-z0-9]", p[0])}
    return replace(
        schema,
        spans=tuple(replace(span, key=keys.get(span.name, span.key)) for span in schema.spans),
        relations=tuple(replace(r, key=keys.get(r.name, r.key)) for r in schema.relations),
    )


def write_config(schema: Schema, losses: Losses) -> Mapping[str, str]:
    """The text of each configuration file, by its name."""
    schema = _writable(schema, losses)
    drawn = (*schema.spans, *schema.relations)
    types = {
        "entities": [span.name for span in schema.spans if not span.event],
        "relations": [
            # brat shows nested spans as errors unless it is told that they may overlap.
            "<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>",
            *(line for relation in schema.relations for line in _relation_lines(relation)),
        ],
        "events": [_event_line(span) for span in schema.spans if span.event],
        "attributes": [_attribute_line(attribute) for attribute in schema.attributes],
    }
    looks = {
        "labels": [_label_line(d) for d in drawn],
        "drawing": [
            f"{d.name}\t{'bgColor' if isinstance(d, SpanType) else 'color'}:{d.colour}"
            for d in drawn
            if d.colour
        ],
    }
    keys = "".join(f"{d.key.upper()}\t{d.name}\n" for d in drawn if d.key)
    return dict(zip(CONFIG_NAMES, (_sections(types), _sections(looks), keys), strict=True))


def _writable(schema: Schema, losses: Losses) -> Schema:
    """Without the declarations that could not be read back. A reader finds those in the data."""

    def fits(*words: str) -> bool:
        reserved = any(map(_RESERVED.search, words))
        losses["declarations in annotation.conf with a reserved character"] += reserved
        return not reserved

    return Schema(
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


def _label_line(drawn: DrawnType) -> str:
    forms = filter(None, (drawn.name, drawn.label or drawn.name, drawn.short))
    return " | ".join(" ".join(form.replace("|", "/").split()) for form in forms)


def _sections(sections: Mapping[str, Sequence[str]]) -> str:
    return "\n".join("\n".join((f"[{name}]", *lines, "")) for name, lines in sections.items())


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
