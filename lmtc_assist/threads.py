"""How the numeric libraries' threads share a small machine."""

import os
import sys

_MOST_PROCESSES = 4


def sleep_when_idle() -> None:
    """Call before torch or LightGBM loads.

    OpenMP's threads spin while they wait for each other. On two cores, with a browser or another
    process at work, that makes training and ranking many times slower.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def spin_briefly() -> None:
    """For a worker, before torch loads. On Linux, a thread waits a moment before it sleeps.

    A small model's step is thousands of operations, each shorter than waking a thread.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def avoid_openmp_clash() -> None:
    """Call before torch or LightGBM loads.

    On macOS each brings its own copy of OpenMP, and a process with both crashes once LightGBM
    starts threads.
    """
    if sys.platform == "darwin":
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def usable_processes() -> int:
    """How many share long work by default. Each takes memory, so more cores go unused."""
    return min(usable_cores(), _MOST_PROCESSES)


def usable_cores() -> int:
    """The cores that this process may run on, or fewer if OMP_NUM_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked) or cores) if asked.isdecimal() else cores
