"""Name a device. Run as a module, it names the one that `auto` takes, to spare the app torch."""

import psutil
import torch

from lmtc_assist.models.runtime import pick_device
from lmtc_assist.wording import counted


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "mps":
        return "Apple GPU"
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return f"CPU, {counted(cores, 'core')}"


if __name__ == "__main__":
    print(describe(pick_device()))
