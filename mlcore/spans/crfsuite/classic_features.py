"""The attributes by which a CRF knows a token: NTNU's System 1, the parse, and the document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mlcore.analysis.abbreviations import definitions
from mlcore.analysis.tokens import Analysis, Token
from mlcore.spans.crfsuite.fitting import Features
from mlcore.spans.tags import chain_of

_MODIFIERS = frozenset({"advmod", "amod", "compound", "nmod", "npadvmod", "nummod", "punct"})


def sentence_features(analysis: Analysis) -> Iterator[list[Features]]:
    """For each sentence, a row for each token."""
    tokens = analysis.tokens
    uses = Counter(token.base_form for token in tokens)
    defined = list(definitions(analysis))
    long_forms = {short.removesuffix("s"): phrase[-1] for short, phrase in defined}
    places = {
        index: tag
        for _, phrase in defined
        for index, tag in zip(phrase, chain_of(len(phrase)), strict=True)
    }
    for number, sentence in enumerate(analysis.sentences):
        rows = _window_features(tokens[sentence.start : sentence.stop])
        for index, row in zip(sentence, rows, strict=True):
            token = tokens[index]
            long_form = long_forms.get(token.text.removesuffix("s"))
            extra = [f"sentence={min(number, 2)}", *_parse_features(tokens, index, long_form)]
            if long_form is not None:
                extra.append("short form")
            if index in places:
                extra.append(f"long form={places[index]}")
            if not token.is_stop and not token.is_punctuation:
                extra.append(f"uses={min(uses[token.base_form], 4)}")
            row.extend(map(str.encode, extra))
        yield rows


def _window_features(tokens: Sequence[Token]) -> list[Features]:
    views = [_views(token._replace(start=0, end=0, head=None)) for token in tokens]
    padded = [_EDGE, _EDGE, *views, _EDGE, _EDGE]
    tags = ["", *(token.tag or token.shape for token in tokens), ""]
    lemmas = ["", *(token.base_form for token in tokens), ""]
    return [
        [
            *(feature for place in range(5) for feature in padded[index + place][place]),
            f"tags-={tags[index]} {tags[index + 1]}".encode(),
            f"tags+={tags[index + 1]} {tags[index + 2]}".encode(),
            f"lemmas-={lemmas[index]} {lemmas[index + 1]}".encode(),
            f"lemmas+={lemmas[index + 1]} {lemmas[index + 2]}".encode(),
        ]
        for index in range(len(tokens))
    ]


def _parse_features(tokens: Sequence[Token], index: int, long_form: int | None) -> Iterator[str]:
    """A phrase's type mostly follows from its noun, so modifiers and short forms are told it."""
    token = tokens[index]
    if token.head is not None:
        yield f"head={tokens[token.head].lemma}"
        yield f"above={token.dependency} {tokens[token.head].dependency}"
    place = _modified_word(tokens, index) if long_form is None else long_form
    noun = tokens[place]
    yield f"noun={noun.base_form}"
    yield f"noun suffix={noun.base_form[-3:]}"
    yield f"noun role={noun.dependency} {noun.tag} {place == index}"
    if noun.head is not None:
        yield f"noun head={noun.dependency} {tokens[noun.head].lemma}"


def _modified_word(tokens: Sequence[Token], index: int) -> int:
    while tokens[index].dependency in _MODIFIERS and (head := tokens[index].head or 0) > index:
        index = head
    return index


@lru_cache(maxsize=20_000)
def _views(token: Token) -> tuple[Features, ...]:
    """What a token adds to a row when it stands at offset -2, -1, 0, 1 and 2 from its token."""
    word = token.text.lower()
    flags = {
        "alpha": token.text.isalpha(),
        "lower": token.text.islower(),
        "ascii": token.text.isascii(),
        "title": token.text.istitle(),
        "upper": token.text.isupper(),
        "punctuation": token.is_punctuation,
        "number": token.like_number,
        "stop": token.is_stop,
    }
    far = {"lemma": token.base_form, "pos": token.pos}
    near = far | {
        "shape": token.shape,
        "flags": "".join(str(int(value)) for value in flags.values()),
        "tag": token.tag,
        "dependency": token.dependency,
        "chunk": token.chunk,
        "suffix3": word[-3:],
    }
    own = near | {name: "1" for name, value in flags.items() if value}
    own |= {"bias": "1", "word": word}
    own |= {f"prefix{size}": word[:size] for size in (2, 3, 4)}
    own |= {f"suffix{size}": word[-size:] for size in (2, 3, 4)}
    return tuple(
        [f"{offset}{name}={value}".encode() for name, value in view.items() if value]
        for offset, view in enumerate((far, near, own, near, far), start=-2)
    )


_EDGE: tuple[Features, ...] = ([b"-2edge"], [b"-1edge"], [], [b"1edge"], [b"2edge"])
