"""Where torch runs: on which device, in what precision, and on how many threads."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import TypeVar

import torch

from mlcore.errors import UserError
from mlcore.progress import Advance

T = TypeVar("T")

_CORES = min(torch.get_num_threads(), 8)


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name == "cpu":
        return torch.device("cpu")
    if not (match := re.fullmatch(r"cuda(?::([0-9]{1,2}))?", name)):
        raise UserError(f"There is no device called {name!r}. Use auto, cpu, cuda or cuda:N.")
    index = int(match[1] or 0)
    if not torch.cuda.is_available() or index >= torch.cuda.device_count():
        raise UserError(f"The device {name} is not available here. Use auto or cpu.")
    return torch.device("cuda", index)


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """Half precision where the hardware has it. Emulated, it is slower than full precision."""
    if device.type == "cuda":
        wide = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast("cuda", torch.bfloat16 if wide else torch.float16, enabled=wanted)
    native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=wanted and native)


def is_out_of_memory(error: BaseException) -> bool:
    # The CPU's allocator raises a plain RuntimeError.
    lacking = isinstance(error, MemoryError | torch.OutOfMemoryError)
    return lacking or (isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error))


@contextmanager
def one_thread() -> Iterator[None]:
    """For small networks, whose threads would mostly wait for each other on a busy machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def core_pool() -> ThreadPoolExecutor:
    """One thread per core, in which torch starts no more.

    Whole tasks share the cores better than single operations do, and their results do not depend
    on how many cores there are.
    """
    return ThreadPoolExecutor(_CORES, initializer=_work_alone)


def side_by_side(tasks: Sequence[Callable[[Advance], T]], advance: Advance) -> list[T]:
    """The tasks' results. If one of them fails, or `advance` raises, the others stop."""
    fractions = [0.0] * len(tasks)
    stopped = threading.Event()

    def note(index: int, fraction: float) -> None:
        if stopped.is_set():
            raise CancelledError
        fractions[index] = fraction

    futures = [core_pool().submit(task, partial(note, index)) for index, task in enumerate(tasks)]
    try:
        while True:
            ended, running = wait(futures, timeout=0.1, return_when=FIRST_EXCEPTION)
            for future in ended:
                future.result()
            if not running:
                return [future.result() for future in futures]
            advance(sum(fractions) / len(tasks))
    finally:
        stopped.set()


def _work_alone() -> None:
    torch.get_num_threads()  # A thread's first call would otherwise undo the next line.
    torch.set_num_threads(1)
    # Decayed weights become denormal, and arithmetic on those is many times slower.
    torch.set_flush_denormal(True)
