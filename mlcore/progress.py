"""Reports of how far a long job has come."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

Advance = Callable[[float], None]

_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_BEFORE_A_GUESS = 4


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


@dataclass
class Pace:
    """Guesses the time left from the later half of a job so far: its start is unlike the rest."""

    _first: tuple[float, float] | None = None
    _recent: deque[tuple[float, float]] = field(default_factory=deque)

    def seconds_left(self, now: float, fraction: float) -> float | None:
        if not fraction:
            return None
        self._first = self._first or (now, fraction)
        self._recent.append((now, fraction))
        while self._recent[0][0] < (self._first[0] + now) / 2:
            self._recent.popleft()
        for then, done in (self._recent[0], self._first):
            if fraction > done and now - self._first[0] >= _SECONDS_BEFORE_A_GUESS:
                return (1 - fraction) * (now - then) / (fraction - done)
        return None


def portion(advance: Advance, index: int, total: int) -> Advance:
    """The progress of one of several equal parts."""
    return lambda fraction: advance((index + min(fraction, 1.0)) / total)
