"""brat's visual.conf, kb_shortcuts.conf and tools.conf. What only brat acts on is kept for it."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

import webcolors
from msgspec.structs import replace

from mlcore.formats.brat_config import Drawn, config_lines, write_sections
from mlcore.formats.sources import SourceFile
from mlcore.schema import BratSetting, DrawnType, Schema, SpanType
from mlcore.schema_growth import merge_schemas

_FileName = Literal["visual.conf", "kb_shortcuts.conf", "tools.conf"]
_Lines = dict[tuple[str, str], str]
"""What follows each name, by the section and that name."""


def _with_looks(schema: Schema, file: SourceFile) -> Schema:
    lines = _lines(file)

    def dressed(drawn: Drawn, default: str) -> Drawn:
        forms = _forms(lines.get(("labels", drawn.name), "")) or [drawn.label]
        own = _drawing(lines.get(("drawing", drawn.name), ""))
        choices = (own, _drawing(lines.get(("drawing", default), "")))
        names = (_colour_name(drawn), "bgColor")
        given = next((found[name] for found in choices for name in names if name in found), "")
        if (colour := _colour(given)) and _colour_name(drawn) in own:
            del own[_colour_name(drawn)]
            lines["drawing", drawn.name] = _drawing_line(own)
        if len(forms) <= 2:
            lines.pop(("labels", drawn.name), None)
        return replace(
            drawn,
            label=forms[0] if forms[0] != drawn.name else "",
            short=forms[-1] if len(forms) > 1 else drawn.short,
            colour=colour or drawn.colour,
        )

    schema = replace(
        schema,
        spans=tuple(dressed(span, "SPAN_DEFAULT") for span in schema.spans),
        relations=tuple(dressed(relation, "ARC_DEFAULT") for relation in schema.relations),
    )
    return _keeping(schema, "visual.conf", {place: rest for place, rest in lines.items() if rest})


def _with_keys(schema: Schema, file: SourceFile) -> Schema:
    lines = _lines(file)
    # A span type and a relation type may have one key, so the lines cannot go by it alone.
    pairs = (line.split() for _, _, line in config_lines(file))
    keys = {p[1]: p[0] for p in pairs if len(p) == 2 and re.fullmatch(r"[A-Za-z0-9]", p[0])}

    def keyed(drawn: Drawn) -> Drawn:
        if lines.get(place := ("", keys.get(drawn.name, ""))) == drawn.name:
            del lines[place]
        return replace(drawn, key=keys.get(drawn.name, drawn.key).lower())

    spans, relations = tuple(map(keyed, schema.spans)), tuple(map(keyed, schema.relations))
    return _keeping(replace(schema, spans=spans, relations=relations), "kb_shortcuts.conf", lines)


READERS: dict[str, Callable[[Schema, SourceFile], Schema]] = {
    "visual.conf": _with_looks,
    "kb_shortcuts.conf": _with_keys,
    "tools.conf": lambda schema, file: _keeping(schema, "tools.conf", _lines(file)),
}


def _lines(file: SourceFile) -> _Lines:
    lines: _Lines = {}
    for _, section, line in config_lines(file):
        name, *rest = re.split(
            r"\||$" if section == "labels" else r"\s+|$", line.strip(), maxsplit=1
        )
        place, value = (section, name.strip()), "".join(rest).strip()
        adds_up = section == "drawing" and place in lines
        lines[place] = f"{lines[place]}, {value}" if adds_up else value
    return lines


def _keeping(schema: Schema, file: _FileName, lines: _Lines) -> Schema:
    settings = tuple(
        BratSetting(file=file, section=section, name=name, value=value)
        for (section, name), value in lines.items()
    )
    return merge_schemas(schema, Schema(brat_settings=settings))


def _forms(labels: str) -> list[str]:
    return list(filter(None, map(str.strip, labels.split("|"))))


def _drawing(settings: str) -> dict[str, str]:
    return dict(re.findall(r"\b(\w+)\s*:\s*([^\s,]+)", settings))


def _drawing_line(settings: dict[str, str]) -> str:
    return ", ".join(f"{name}:{value}" for name, value in settings.items())


def _colour_name(drawn: DrawnType) -> str:
    return "bgColor" if isinstance(drawn, SpanType) else "color"


def _colour(value: str) -> str:
    try:
        convert = webcolors.normalize_hex if value.startswith("#") else webcolors.name_to_hex
        return str(convert(value))
    except ValueError:
        return ""


def write_looks(schema: Schema) -> dict[str, str]:
    """The text of each of the files, by its name."""
    kept: dict[str, _Lines] = {name: {} for name in READERS}
    for setting in schema.brat_settings:
        kept[setting.file][setting.section, setting.name] = setting.value
    types, looks = (*schema.spans, *schema.relations), kept["visual.conf"]
    for drawn in types:
        between = _forms(looks.get(("labels", drawn.name), ""))[1:-1] if drawn.short else []
        forms = filter(None, (drawn.label or drawn.name, *between, drawn.short))
        looks["labels", drawn.name] = " | ".join(
            " ".join(f.replace("|", "/").split()) for f in forms
        )
        if drawn.colour:
            settings = _drawing(looks.get(("drawing", drawn.name), ""))
            looks["drawing", drawn.name] = _drawing_line(
                settings | {_colour_name(drawn): drawn.colour}
            )
    keys = "".join(f"{drawn.key.upper()}\t{drawn.name}\n" for drawn in types if drawn.key)
    files = {
        "visual.conf": _written(looks, ("labels", "drawing")),
        "kb_shortcuts.conf": keys + _written(kept["kb_shortcuts.conf"]),
    }
    return files | ({"tools.conf": _written(kept["tools.conf"])} if kept["tools.conf"] else {})


def _written(lines: _Lines, required: Iterable[str] = ()) -> str:
    sections: dict[str, list[str]] = {name: [] for name in ("", *required)}
    for (section, name), value in lines.items():
        joint = " | " if section == "labels" else "\t"
        sections.setdefault(section, []).append(f"{name}{joint}{value}")
    return write_sections(sections).lstrip("\n")
