"""Where torch runs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from mlcore.errors import UserError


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


@contextmanager
def one_thread() -> Iterator[None]:
    """For small networks, whose threads would mostly wait for each other on a busy machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
