"""Curators who decide at random, and note each confirmed decision outside the database."""

import json
import multiprocessing
import random
import time
from collections.abc import Callable
from multiprocessing.context import ForkServerContext
from pathlib import Path
from typing import Any

from lmtc_assist.project import Filter, Project
from lmtc_assist.resources import ASSETS

_RECEIPTS = "receipts.txt"
_PAUSE_SECONDS = 0.02


def sample_project(folder: Path) -> Project:
    project = Project.create(folder, [ASSETS / "demo" / "legal-taxonomy.jsonl"])
    project.add(ASSETS / "demo" / "legal-documents.jsonl")
    return project


def forks() -> ForkServerContext:
    """Its processes start with the product already imported."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    return context


class Curator:
    """Keeps to the sample's open documents, and leaves the finished ones for training."""

    def __init__(self, project: Project, name: str) -> None:
        self._project, self._name = project, name
        self._documents = [summary.id for summary in project.page(Filter(done=False), 15)]
        self._concepts = project.taxonomy.offered
        self.longest = 0.0
        """The seconds that the slowest decision took."""

    def decide(self) -> None:
        document, concept = random.choice(self._documents), random.choice(self._concepts)
        kind, began = random.choice(("accept", "reject")), time.monotonic()
        event = self._project.review.decide(document, kind, self._name, concept=concept)
        self.longest = max(self.longest, time.monotonic() - began)
        with (self._project.folder / _RECEIPTS).open("ab", buffering=0) as receipts:
            receipts.write(f"{event.id}\n".encode())

    def decide_until(self, ended: Callable[[], bool]) -> None:
        while not ended():
            self.decide()
            time.sleep(_PAUSE_SECONDS)


def confirmed(project: Project) -> set[str]:
    """The ids of the decisions that any curator was told are saved."""
    return set((project.folder / _RECEIPTS).read_text().split())


def lost(project: Project, among: set[str] | None = None) -> int:
    told = confirmed(project) if among is None else among
    return len(told - {event.id for event in project.review.events()})


def finish(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=1))
    raise SystemExit(bool(result["faults"]))
