"""The attributes by which a CRF knows a token: NTNU's System 1, with the parse added."""

from functools import lru_cache

from mlcore.analysis.tokens import Analysis, Token

# Bytes, because CRFsuite would otherwise encode every attribute again for every type.
Features = list[bytes]


def sentence_features(analysis: Analysis, sentence: range) -> list[Features]:
    tokens = analysis.tokens[sentence.start : sentence.stop]
    views = [_views(token._replace(start=0, end=0, head=None)) for token in tokens]
    padded = [_EDGE, _EDGE, *views, _EDGE, _EDGE]
    tags = ["", *(token.tag or token.shape for token in tokens), ""]
    rows = []
    for index, token in enumerate(tokens):
        row = [feature for place in range(5) for feature in padded[index + place][place]]
        row.append(f"tags-={tags[index]} {tags[index + 1]}".encode())
        row.append(f"tags+={tags[index + 1]} {tags[index + 2]}".encode())
        if token.head is not None:
            head = analysis.tokens[token.head]
            row.append(f"head={head.lemma}".encode())
            row.append(f"above={token.dependency} {head.dependency}".encode())
        rows.append(row)
    return rows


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
    far = {"lemma": token.lemma or word, "pos": token.pos}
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
