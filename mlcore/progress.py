"""Reports of how far a long job has come."""

import time
from collections.abc import Callable
from dataclasses import dataclass

Advance = Callable[[float], None]

_SECONDS_BETWEEN_REPORTS = 0.5


@dataclass
class Stages:
    """Turns the progress of each stage into one rising fraction, reported now and then."""

    report: Callable[[float, str], None]
    total: float = 1.0
    _planned: float = 0.0

    def begin(self, name: str, share: float) -> Advance:
        """Start a stage that takes this share of the total. Call the result with its fraction."""
        share /= self.total
        start, self._planned = self._planned, self._planned + share
        self.report(start, name)
        reported = time.monotonic()

        def advance(fraction: float) -> None:
            nonlocal reported
            if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self.report(start + share * min(fraction, 1.0), name)

        return advance


def portion(advance: Advance, index: int, total: int) -> Advance:
    """The progress of one of several equal parts."""
    return lambda fraction: advance((index + min(fraction, 1.0)) / total)
