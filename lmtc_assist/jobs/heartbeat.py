"""A worker's thread that writes its progress, and ends the process when the job is cancelled."""

import os
import re
import sys
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean

import psutil

from lmtc_assist.jobs.folder import CANCELLED, JobFolder, read_json, write_json
from lmtc_assist.jobs.forecast import READING, Forecast
from lmtc_assist.jobs.launching import identity
from lmtc_assist.models.base import Progress

_BEAT_SECONDS = 0.5
_POINTS = 100
_STEADY = 0.03


@dataclass
class Status:
    """How far a job has come."""

    stages: list[str] = field(default_factory=list)
    stage: str = ""
    phase: str = "Starting"
    step: int = 0
    steps: int = 0
    done: float = 0
    """The share of the whole job. It never falls."""
    seconds_left: float | None = None
    """Of the whole job."""
    device: str = ""
    notes: list[str] = field(default_factory=list)
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    """The mean loss up to each of about a hundred steps, by phase."""

    @classmethod
    def read(cls, job: JobFolder) -> "Status":
        return cls(**read_json(job.progress).get("status", {}))


class Heartbeat:
    def __init__(self, job: JobFolder, writes: bool) -> None:
        """Of several processes, only the first `writes`."""
        earlier = Status.read(job)
        self.status = Status(notes=earlier.notes, curves=earlier.curves)
        self._job, self._writes = job, writes
        self._losses: list[float] = []
        self._began = (0, 0.0)
        self._phase_ends = 0.0
        self._reached = (0.0, 0.0)
        """The last known share of the present stage, and its seconds by then."""
        self._largest = 0
        self._forecast: Forecast | None = None
        self._entered = {READING: psutil.Process().create_time() - time.time() + time.monotonic()}
        self._lock = lock = threading.Lock()
        if sys.platform == "linux":  # Else a helper that is forked in mid-beat could never report.
            os.register_at_fork(
                before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
            )
        threading.Thread(target=self._beat, daemon=True).start()

    @property
    def spent(self) -> dict[str, float]:
        """The seconds in each stage so far."""
        entered = dict(self._entered)
        ends = [*list(entered.values())[1:], time.monotonic()]
        return {stage: end - entered[stage] for stage, end in zip(entered, ends, strict=True)}

    def plan(self, stages: Sequence[str], device: str, made: Collection[str] = ()) -> None:
        """An earlier attempt has `made` some of the stages."""
        self.status.stages, self.status.device = list(stages), device
        expected = read_json(self._job.expected)
        forecast = Forecast(stages, expected.get("seconds", 0), expected.get("stages", {}))
        self._forecast = forecast.without(made)

    def enter(self, stage: str) -> None:
        self.status.stage = stage
        self._entered.setdefault(stage, time.monotonic())
        self._reached = (0, 0)
        self.report(Progress("Preparing", 0, 0))

    def note(self, message: str) -> None:
        if message not in self.status.notes:
            self.status.notes.append(message)

    def report(self, progress: Progress) -> None:
        status, step, steps = self.status, progress.step, progress.steps
        with self._lock:
            if progress.phase != status.phase or step < status.step:
                self._began, self._losses = (step, time.monotonic()), []
            first, since = self._began
            pace = (time.monotonic() - since) / (step - first) if step > first else None
            status.phase, status.step, status.steps = progress.phase, step, steps
            # A phase's first steps load and compile, and would make it look endless.
            is_steady = pace and step - first >= _STEADY * steps
            self._phase_ends = time.monotonic() + pace * (steps - step) if pace and is_steady else 0
            if progress.span and steps:
                start, end = progress.span
                self._reached = start + (end - start) * step / steps, self.spent[status.stage]
            if progress.loss is not None:
                self._losses.append(progress.loss)
            if self._losses and (step == steps or len(self._losses) >= steps / _POINTS):
                # A resumed job takes the steps since its checkpoint again.
                kept = [point for point in status.curves.get(status.phase, ()) if point[0] < step]
                status.curves[status.phase] = [*kept, (step, fmean(self._losses))]
                self._losses = []

    def peak_memory(self) -> int:
        """In bytes. Not from getrusage, which starts from the peak of the process that forked."""
        with suppress(OSError):
            if found := re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text()):
                return int(found[1]) * 1024
        return self._largest

    def write(self) -> None:
        with self._lock, suppress(OSError):  # A full disk is for the training itself to report.
            self._estimate()
            if self._writes:
                record = identity(os.getpid()) | {"status": asdict(self.status)}
                write_json(self._job.progress, record)

    def _estimate(self) -> None:
        if self._forecast:
            status, spent = self.status, self.spent
            phase_left = max(self._phase_ends - time.monotonic(), 0)
            status.seconds_left = left = self._forecast.left(spent, phase_left, self._reached)
            if left is not None:
                status.done = max(status.done, sum(spent.values()) / (sum(spent.values()) + left))

    def _beat(self) -> None:
        process = psutil.Process()
        while self._job.path.exists() and not self._job.cancel.exists():
            self._largest = max(self._largest, process.memory_info().rss)
            self.write()
            time.sleep(_BEAT_SECONDS)
        with suppress(OSError):
            self._job.end(CANCELLED)
        # One step can take minutes. Leaving at once is safe, since files are published by rename.
        os._exit(0)
