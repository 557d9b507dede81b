"""Find the device in another process, since importing torch would hold a page up for seconds."""

import re
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import launching

_PATIENCE_SECONDS = 180


def check_device(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise UserError(f"Unknown device {name!r}. The devices are: auto, cpu, cuda, cuda:N, mps.")


def found_device() -> str | None:
    if (command := launching.configured_command()) is not launching.LOCAL:
        return f"through your launch command ({command[0]})"
    return _search().result() if _search().done() else None


@cache
def _search() -> Future[str]:
    return ThreadPoolExecutor(1, "device").submit(_ask)


def _ask() -> str:
    command = [sys.executable, "-P", "-m", "lmtc_assist.jobs.worker.devices"]
    try:
        answer = subprocess.run(
            command, capture_output=True, text=True, timeout=_PATIENCE_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return "none found, since torch did not load"
    return answer.stdout.strip()
