"""Run commands, and measure their wall time and the memory of all their processes."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from lmtc_assist.errors import UserError

Command = Sequence[str | Path | int]

_SAMPLE_SECONDS = 0.25
_DIVIDE_EVERY = 12


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    memory: int = 0
    """The peak in bytes. Pages that processes share count once."""

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.memory, later.memory))


def run(commands: Mapping[Path, Command], env: Mapping[str, str] = {}) -> Cost:
    """Run commands side by side. Each writes to its key, and its messages to a `.log` beside it."""
    with ExitStack() as stack:
        started, running = time.perf_counter(), {}
        for output, command in commands.items():
            log = output.with_suffix(".log")
            running[log] = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context(output.open("wb")),
                stderr=stack.enter_context(log.open("wb")),
                env={**os.environ, **env},
            )
            stack.enter_context(running[log])
        memory = _watch(list(running.values()))
        seconds = time.perf_counter() - started
    for log, process in running.items():
        if process.returncode:
            raise UserError(f"A command ended with status {process.returncode}. See {log}.")
    return Cost(seconds, memory)


def _watch(running: Sequence["subprocess.Popen[bytes]"]) -> int:
    peak = highest_resident = samples = 0
    while alive := [process for process in running if process.poll() is None]:
        tree: list[psutil.Process] = []
        for process in alive:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                tree += [root, *root.children(recursive=True)]
        resident = _total(tree, lambda member: member.memory_info().rss)
        # Dividing the shared pages walks the page tables, which would slow what is being timed.
        # But a forked worker copies pages with no change in its resident size.
        samples += 1
        if resident > 1.01 * highest_resident or samples % _DIVIDE_EVERY == 0:
            peak = max(peak, _total(tree, _proportional))
            highest_resident = max(highest_resident, resident)
        with suppress(subprocess.TimeoutExpired):
            alive[0].wait(_SAMPLE_SECONDS)
    return peak


def _proportional(process: psutil.Process) -> int:
    return process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss


def _total(tree: Sequence[psutil.Process], size: Callable[[psutil.Process], int]) -> int:
    total = 0
    for member in tree:
        with suppress(psutil.Error):  # It may have ended since it was listed.
            total += size(member)
    return total
