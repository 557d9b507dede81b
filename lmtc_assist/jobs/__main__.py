"""The worker: `python -m lmtc_assist.jobs JOB_FOLDER`, alone or under torchrun."""

import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from lmtc_assist.jobs import failures
from lmtc_assist.jobs.folder import CANCELLED, JobFolder, Outcome
from lmtc_assist.jobs.heartbeat import Heartbeat
from lmtc_assist.threads import avoid_openmp_clash, sleep_when_idle, spin_briefly

_NICENESS = 10


def main(job: JobFolder) -> int:
    _give_way()
    gc.set_threshold(50_000)  # A snapshot is millions of objects that last, and have no cycles.
    first = os.environ.get("RANK", "0") == "0"
    if not job.path.is_dir():
        sys.exit(f"This machine has no folder {job.path}. It must share the project's folder.")
    heartbeat = Heartbeat(job, writes=first)
    try:
        from lmtc_assist.jobs.worker.worker import work

        work(job, heartbeat)
        heartbeat.status.done = 1
        heartbeat.write()
        if first:
            job.end(Outcome("done"))
    except Exception as error:
        outcome = CANCELLED if job.cancel.exists() else Outcome.of(error)
        job.end(outcome)
        heartbeat.write()
        print(failures.report(error), file=sys.stderr)
        return 1
    return 0


def _give_way() -> None:
    """The curator's app comes first, for the processor and for memory."""
    sleep_when_idle()
    spin_briefly()
    avoid_openmp_clash()
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(JobFolder(Path(sys.argv[1]).resolve())))
