"""A place where the gold and a model disagree, as a row to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.urls import reverse

from mlcore.annotations import Fragment
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Claim, Match

_CONTEXT, _LONGEST = 60, 180


@dataclass(frozen=True)
class Excerpt:
    """Each of the `pieces` is some text, and whether the gold and the model mark it."""

    name: str
    url: str
    pieces: list[tuple[str, bool, bool]]
    gold: tuple[str, str] | None
    predicted: tuple[str, str] | None
    match: Match


def excerpt(project_id: int, document_id: int, document: Document, match: Match) -> Excerpt:
    text, first = document.text, match.place.position[0]
    sides = [
        [fragment for extent in claim.position for fragment in extent] if claim else []
        for claim in (match.gold, match.predicted)
    ]
    review = reverse("review_editor", args=[project_id, document_id])
    return Excerpt(
        document.name,
        f"{review}#at={first[0][0]}-{first[-1][1]}",
        in_context(text, *sides),
        _said(match.gold, text),
        _said(match.predicted, text),
        match,
    )


def in_context(text: str, *sides: Sequence[Fragment]) -> list[tuple[str, bool, bool]]:
    """The words around two lists of places, in pieces, each with whether it is in either."""
    cuts = sorted({cut for side in sides for fragment in side for cut in fragment})
    pieces = [
        (
            _shortened(text[start:end]),
            any(first <= start < last for first, last in sides[0]),
            any(first <= start < last for first, last in sides[1]),
        )
        for start, end in pairwise(cuts)
    ]
    before, after = text[max(cuts[0] - _CONTEXT, 0) : cuts[0]], text[cuts[-1] : cuts[-1] + _CONTEXT]
    if cuts[0] > _CONTEXT:
        before = "…" + before[before.find(" ") + 1 :]
    if cuts[-1] + _CONTEXT < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return [(before, False, False), *pieces, (after, False, False)]


def _said(claim: Claim | None, text: str) -> tuple[str, str] | None:
    """Its type, and its words from source to target."""
    if claim is None:
        return None
    ends = [_shortened(" ".join(text[a:b] for a, b in extent)) for extent in claim.position]
    if claim.value.direction == "backward":
        ends.reverse()
    return claim.value.type, (" → " if claim.value.direction else " ↔ ").join(ends)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}"
