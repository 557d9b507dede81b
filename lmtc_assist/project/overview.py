"""What is shown and asked of every project in a home, so that none need stay open for it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lmtc_assist.project.documents.exporting import DONE
from lmtc_assist.project.project import Project
from lmtc_assist.store.read_only import file_state

_SETTLING_NS = 2 * 10**9
"""Longer than a tick of the file system's clock, and than a commit takes to reach the disk."""


@dataclass(frozen=True, slots=True)
class Overview:
    title: str
    concepts: int
    documents: int
    done: int
    demo: bool
    taxonomy_warnings: list[str]
    has_jobs: bool
    scheduled: bool

    @classmethod
    def of(cls, project: Project) -> Self:
        schedule = project.training.plans.schedule()
        return cls(
            project.name,
            project.count_concepts(),
            project.count(),
            project.count(DONE),
            bool(project.data.setting("demo")),
            project.taxonomy_warnings,
            bool(project.training.unfinished()),
            bool(schedule.every or schedule.nightly),
        )


def settled_state(database: Path) -> object | None:
    """What changes with every write. None just after one, when the next might get the same time."""
    state, now = file_state(database), time.time_ns()
    return None if any(abs(now - changed) < _SETTLING_NS for changed, *_ in state) else state
