"""Annotators who work side by side, and the figures of their saves."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from benchmarks.load.annotator import FAILURES, Annotator

EDITS_PER_DOCUMENT = 12
PAUSE_SECONDS = (1, 5)


@dataclass
class Tally:
    waits: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    finished: list[int] = field(default_factory=list)

    def figures(self) -> dict[str, float]:
        waits = sorted(self.waits)
        places = {"median": 0.5, "95th": 0.95, "99th": 0.99, "slowest": 1}
        return {
            "saves": len(waits),
            **{
                f"save_{name}_ms": round(1000 * waits[round(share * (len(waits) - 1))], 1)
                for name, share in places.items()
                if waits
            },
            "saves_over_a_second": sum(wait > 1 for wait in waits),
            "documents_finished": len(self.finished),
            "errors": len(self.errors),
        }


@contextmanager
def at_work(annotators: Sequence[Annotator]) -> Iterator[Tally]:
    tally, stop = Tally(), threading.Event()
    with ThreadPoolExecutor(len(annotators)) as pool:
        shifts = [pool.submit(_work, annotator, tally, stop) for annotator in annotators]
        try:
            yield tally
        finally:
            stop.set()
    for shift in shifts:
        shift.result()


def _work(annotator: Annotator, tally: Tally, stop: threading.Event) -> None:
    while not stop.wait(annotator.chance.uniform(*PAUSE_SECONDS)):
        try:
            _step(annotator, tally)
        except FAILURES as error:
            tally.errors.append(str(error))


def _step(annotator: Annotator, tally: Tally) -> None:
    if not annotator.document:
        annotator.open_next()
    elif annotator.document["revision"] >= EDITS_PER_DOCUMENT:
        key = annotator.document["id"]
        annotator.finish()
        tally.finished.append(key)
    else:
        start = time.perf_counter()
        annotator.save()
        tally.waits.append(time.perf_counter() - start)
        # The editor asks for the links that a new span may have.
        annotator.suggestions()
