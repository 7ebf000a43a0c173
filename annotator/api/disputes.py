"""A place where the gold and a model disagree."""

import msgspec

from mlcore.diff import Position
from mlcore.evaluation.outcomes import Claim, Kind, Match


class Said(msgspec.Struct):
    """A span has one end, and a link has two, source first. Each is a list of fragments."""

    type: str
    ends: Position
    words: list[str]


class Dispute(msgspec.Struct):
    """`kind` is the model's error, if the gold is right. `confidence` is the model's."""

    document: int
    name: str
    kind: Kind
    gold: Said | None
    predicted: Said | None
    confidence: float | None


def dispute(document_id: int, name: str, text: str, match: Match) -> Dispute:
    sides = _said(match.gold, text), _said(match.predicted, text)
    return Dispute(document_id, name, match.kind, *sides, match.confidence)


def _said(claim: Claim | None, text: str) -> Said | None:
    if claim is None:
        return None
    ends = claim.position[::-1] if claim.value.direction == "backward" else claim.position
    return Said(claim.value.type, ends, [" ".join(text[a:b] for a, b in end) for end in ends])
