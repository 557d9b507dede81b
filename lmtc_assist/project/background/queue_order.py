"""Keep the informative order fresh, on a thread that leaves the processor to the curators."""

import logging
import math
import threading
import time
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.project.project import Project

_REST = 3
"""After each document, rest for this many times as long as it took: Review shares the GIL."""
_LONGEST_REST_SECONDS = 1.0
_BETWEEN_ROUNDS_SECONDS = 20
"""An import keeps the priorities stale for as long as it runs, and so does a failure."""

_not_before: dict[Path, float] = {}
_lock = threading.Lock()


def refresh(project: Project) -> threading.Thread | None:
    """Start scoring the queue if the order asks for it and it is stale. Returns at once."""
    with _lock:
        if time.monotonic() < _not_before.get(project.folder, -math.inf):
            return None
        wanted = project.settings.get().queue_order == "informative"
        if not wanted or not project.audit.priorities_stale():
            return None
        _not_before[project.folder] = math.inf
    thread = threading.Thread(target=_prioritise, args=[project], name="ordering", daemon=True)
    thread.start()
    return thread


def _prioritise(project: Project) -> None:
    resumed = time.monotonic()

    def rest(*_: object) -> None:
        nonlocal resumed
        time.sleep(min(_REST * (time.monotonic() - resumed), _LONGEST_REST_SECONDS))
        resumed = time.monotonic()

    try:
        project.audit.prioritise(progress=rest)
    except Exception as error:  # The queue keeps its last order. Only our own errors are quoted.
        cause = str(error) if isinstance(error, UserError) else type(error).__name__
        logging.getLogger(__name__).warning("The queue could not be ordered: %s", cause)
    finally:
        _not_before[project.folder] = time.monotonic() + _BETWEEN_ROUNDS_SECONDS
