"""NTNU's feature templates (Marsi et al. 2017, section 1).

A template names an attribute of a token, and the offsets of the first and last token whose
attribute is read. A name that ends in `+` joins the attributes of two neighbours.
"""

from typing import NamedTuple


class Template(NamedTuple):
    attribute: str
    first: int
    last: int


def _each(attributes: str, first: int = 0, last: int = 0) -> list[Template]:
    return [Template(attribute, first, last) for attribute in attributes.split()]


_WORD_FORM = _each(
    "shape alpha lower ascii capital upper punctuation number stop "
    "prefix2 prefix3 prefix4 suffix2 suffix3 suffix4",
    -1,
    1,
)
_SYSTEM_1 = {
    "material": [*_WORD_FORM, *_each("lemma pos hypernyms", -2, 2)],
    "process": [*_WORD_FORM, *_each("lemma pos", -2, 2)],
    # The paper gives Process two windows and Task none, so the second is taken for Task's.
    "task": _each("lemma pos", -1, 1),
}

BOUNDARIES = [
    *_each("word", -2, 2),
    *_each("pos lemma prefix1 prefix2 prefix3 prefix4 suffix1 suffix2 suffix3 suffix4"),
    *_each("short_upper frequency shape stop upper capital inner_upper one_upper marked"),
    *_each("digits mixed"),
]
_SYSTEM_2 = {
    "material": [
        *_each("word word+ short_upper", -2, 3),
        *_each("digits pos", -1, 2),
        *_each("one_upper term", -2, 2),
        *_each("upper shape", -2, 1),
        *_each("inner_upper", -2, 4),
        *_each("stop lemma", -1, 3),
        *_each("marked", -3, 3),
        *_each("prefix1 suffix1 suffix2 suffix3 sense1 sense2 above1 above3"),
    ],
    "process": [
        *_each("word word+", -4, 2),
        *_each("mixed", -1, 4),
        *_each("digits", -3, 3),
        *_each("inner_upper", -1, 1),
        *_each("capital boundary", -2, 4),
        *_each("upper", -2, 2),
        *_each("stop", -2, 1),
        *_each("shape", -2, 3),
        *_each("frequency", -4, 4),
        *_each("marked", -3, 1),
        *_each("pos pos+", -4, 1),
        *_each("prefix1 prefix3 suffix1 suffix3 sense2 above1 above3"),
    ],
    "task": [
        *_each("word word+", -4, 1),
        *_each("mixed", -3, 3),
        *_each("digits", -3, 4),
        *_each("shape marked", -1, 4),
        *_each("boundary", -2, 3),
        *_each("term", -3, 1),
        *_each("lemma pos", -4, 3),
        *_each("prefix1 prefix4 suffix1 suffix3 suffix4 sense1 above4"),
    ],
}
# Ours, for any other type: each kind of attribute that System 2 uses, in a window of five.
_GENERAL = [
    *_each("word word+ lemma pos pos+ shape boundary marked term", -2, 2),
    *_each("upper capital inner_upper digits mixed stop", -1, 1),
    *_each("prefix1 prefix3 suffix1 suffix3 suffix4 frequency sense1 above1"),
]


def of_system_1(span_type: str) -> list[Template]:
    return _SYSTEM_1.get(span_type.lower(), _SYSTEM_1["material"])


def of_system_2(span_type: str) -> list[Template]:
    return _SYSTEM_2.get(span_type.lower(), _GENERAL)
