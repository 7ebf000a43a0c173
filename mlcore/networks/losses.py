"""The loss curves of a training, gathered from whichever threads train its networks."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

POINTS = 40


class Curve(msgspec.Struct, frozen=True):
    """One network's mean loss over each of `POINTS` equal parts of its steps, so far."""

    name: str
    twin: bool
    losses: tuple[float, ...] = ()


Watcher = Callable[[list[Curve]], None]

_recording: ContextVar[tuple["Recorder", Curve] | None] = ContextVar("recording", default=None)


@dataclass
class Recorder:
    """Gives `watcher` all the curves whenever one of them grows."""

    watcher: Watcher
    _curves: list[Curve] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def recording(self, name: str, twin: bool) -> Iterator[None]:
        """Each network that this thread trains meanwhile gets a curve with this name."""
        token = _recording.set((self, Curve(name, twin)))
        try:
            yield
        finally:
            _recording.reset(token)

    def begin(self, curve: Curve) -> Callable[[float], None]:
        with self._lock:
            index = len(self._curves)
            self._curves.append(curve)

        def add(loss: float) -> None:
            with self._lock:
                own = self._curves[index]
                self._curves[index] = replace(own, losses=(*own.losses, float(f"{loss:.4g}")))
                self.watcher(list(self._curves))

        return add


def new_curve() -> Callable[[float], None]:
    """Gives the function that adds a point. It does nothing where nobody records."""
    if found := _recording.get():
        return found[0].begin(found[1])
    return lambda loss: None
