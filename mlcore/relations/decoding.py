"""From the scored links of a relation model to the links that are suggested."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mlcore.annotations import Span
from mlcore.documents import Document
from mlcore.links import Link, links_of, within_role_limits
from mlcore.schema import Schema
from mlcore.suggesting.calibration import Calibration, Evidence, Guess, log_odds

_LEAST_LINKED_SPANS = 40
_MOST_SHARED = 0.02


def links_are_exclusive(documents: Iterable[Document], schema: Schema) -> bool:
    """Whether the gold plainly keeps to one link for each span, as some guidelines demand."""
    uses = Counter(
        (number, span.id)
        for number, document in enumerate(documents)
        for link in links_of(document.items or (), schema)
        for span in (link.source, link.target)
    )
    shared = sum(count > 1 for count in uses.values())
    return len(uses) >= _LEAST_LINKED_SPANS and shared <= _MOST_SHARED * len(uses)


def own_evidence(link: Link) -> Evidence:
    return {"bias": 1.0, f"type={link.type.name}": 1.0, "odds": log_odds(link.confidence or 0.0)}


def with_evidence(links: Sequence[Link]) -> list[Guess[Link]]:
    """Each link with its odds, those of its ends, and those of likelier links to the same ends."""
    best: dict[tuple[str, str], float] = defaultdict(float)
    guesses = []
    for link in sorted(links, key=lambda link: -(link.confidence or 0.0)):
        places = {"rival": ("", link.target.id), "sibling": (link.type.name, link.source.id)}
        evidence = own_evidence(link) | {name: best[place] for name, place in places.items()}
        evidence["ends"] = math.log(_sureness(link.source) * _sureness(link.target))
        guesses.append(Guess(link, evidence))
        for place in places.values():
            best[place] = max(best[place], link.confidence or 0.0)
    return guesses


def rated(guesses: Iterable[Guess[Link]], calibration: Calibration) -> list[Link]:
    return [
        replace(link, confidence=round(calibration.confidence(evidence), 3))
        for link, evidence in guesses
    ]


def choose_links(
    guesses: Iterable[Guess[Link]], calibration: Calibration, exclusive: bool, schema: Schema
) -> list[Link]:
    """The links that pass the threshold, less the weaker of those that cannot all stand."""
    chosen = []
    taken: set[str] = set()
    for link in sorted(rated(guesses, calibration), key=lambda link: -(link.confidence or 0.0)):
        ends = {link.source.id, link.target.id}
        if (link.confidence or 0.0) >= calibration.threshold and not (exclusive and ends & taken):
            chosen.append(link)
            taken |= ends
    return within_role_limits(chosen, schema)


def _sureness(span: Span) -> float:
    return max(span.confidence or 0.0, 0.01) if span.origin == "suggested" else 1.0
