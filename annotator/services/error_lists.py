"""A version's errors on its held-out documents: counted, and listed a page at a time."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import ModelVersion
from annotator.services.held_out import HeldOut, Result
from mlcore.documents import Document
from mlcore.evaluation.outcomes import Match, Outcome, matches


class Error(NamedTuple):
    document_id: int
    document: Document
    match: Match


def totals(results: Iterable[Result]) -> Counter[Outcome]:
    counts: Counter[Outcome] = Counter()
    for result in results:
        counts.update(result.outcomes)
    return counts


@dataclass
class ErrorList:
    """For Django's paginator. A slice reads only the documents that it has errors from."""

    now: HeldOut
    version: ModelVersion
    results: dict[int, Result]
    wanted: Callable[[Outcome], bool]

    def __post_init__(self) -> None:
        listed = {one for one in totals(self.results.values()) if self._lists(one)}
        self._counts = {
            pk: sum(count for outcome, count in result.outcomes.items() if outcome in listed)
            for pk, result in self.results.items()
        }

    def __len__(self) -> int:
        return sum(self._counts.values())

    def __getitem__(self, part: slice) -> list[Error]:
        ids, passed, skipped = [], 0, 0
        for pk, count in self._counts.items():
            if passed + count <= part.start:
                skipped += count
            elif count and passed < part.stop:
                ids.append(pk)
            passed += count
        found = [
            Error(pk, document, match)
            for pk, (document, items) in self.now.predictions(self.version, ids)
            for match in matches(document, items, self.now.project.schema)
            if self._lists(match.outcome)
        ]
        return found[part.start - skipped : part.stop - skipped]

    def _lists(self, outcome: Outcome) -> bool:
        return outcome.kind != "right" and self.wanted(outcome)
