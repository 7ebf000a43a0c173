"""Saying, for the Operations page, what this worker's models run on."""

import os
import shutil
from collections.abc import Callable

from mlcore.background import run_in_child
from mlcore.errors import UserError


def described(setting: str) -> str:
    # With no driver there is no GPU, and no need to spend seconds on importing torch.
    if setting == "cpu" or (setting == "auto" and not shutil.which("nvidia-smi")):
        return _processor()
    try:
        # In a child, since a process that has touched a GPU keeps some of its memory.
        asked = {"setting": setting}
        return str(run_in_child("The check", f"{__name__}:ask_torch", asked, lambda *_: None))
    except UserError as error:
        return str(error)


def ask_torch(setting: str, progress: Callable[..., None]) -> str:
    import torch

    from mlcore.networks.devices import choose_device

    device = choose_device(setting)
    if device.type == "cpu":
        return _processor()
    card = torch.cuda.get_device_properties(device)
    return f"{card.name}, {card.total_memory / 2**30:.0f} GB ({device})"


def _processor() -> str:
    return f"CPU, {os.cpu_count()} cores"
