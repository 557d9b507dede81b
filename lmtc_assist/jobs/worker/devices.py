"""Choose a device that works, and name it.

Run as a module, it names the one that `auto` takes, to spare the app torch.
"""

import os
from collections.abc import Callable

import psutil
import torch

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import failures
from lmtc_assist.models.runtime import pick_device
from lmtc_assist.wording import counted


def choose(name: str, note: Callable[[str], None]) -> torch.device:
    """Try the device first: torch counts a card even if its driver or its build cannot run it."""
    device = pick_device(name)
    if device.type == "cuda" and device.index is None:
        # Under torchrun, each process on a machine takes another of its GPUs.
        own = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
        device = pick_device(own) if torch.cuda.is_available() else torch.device(own)
    try:
        _exercise(device)
    except Exception as error:  # A driver, a build and a card each fail in their own way.
        fault = f"The device {device} cannot be used ({failures.summary(error)})"
        # If only this card is at fault, the other processes would wait for it on theirs.
        awaited = int(os.environ.get("WORLD_SIZE", 1)) > 1 and torch.cuda.is_available()
        if name != "auto" or awaited:
            raise UserError(f"{fault}. Mend that, or choose the device cpu.") from error
        note(f"{fault}, so the CPU takes its place.")
        return torch.device("cpu")
    return device


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "mps":
        return "Apple GPU"
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return f"CPU, {counted(cores, 'core')}"


def _exercise(device: torch.device) -> None:
    if device.type == "cpu":
        return
    square = torch.ones(8, 8, device=device)
    (square @ square).sum().item()  # Reading the result waits for any fault.
    if device.type == "cuda":
        torch.cuda.set_device(device)


if __name__ == "__main__":
    notes: list[str] = []
    print(". ".join([describe(choose("auto", notes.append)), *notes]).rstrip("."))
