"""Kill a process that works on a project, again and again, and see that nothing is lost.

    python -m benchmarks.kills FOLDER --kills 100

The process reviews, imports, trains or activates, in turn, and reviews all the while. It tells
each decision once that is confirmed. After each SIGKILL the project must open and pass `check`,
hold every confirmed decision, and hold each imported file whole or not at all. Linux and macOS.
"""

import argparse
import multiprocessing
import random
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path

from lmtc_assist.jobs import launching
from lmtc_assist.jobs.folder import JobFolder
from lmtc_assist.project import Document, Project, upkeep
from lmtc_assist.resources import ASSETS

_FILE = 450
"""Documents in an imported file: enough for several transactions."""


def review(project: Project, confirmed: Connection) -> None:
    documents, concepts = [s.id for s in project.page(limit=60)], project.taxonomy.offered
    while True:
        kind, concept = random.choice(("accept", "reject")), random.choice(concepts)
        event = project.review.decide(random.choice(documents), kind, "ana", concept=concept)
        confirmed.send(event.id)
        time.sleep(0.01)


def import_files(project: Project) -> None:
    while True:
        name = uuid.uuid4().hex
        project.add(*(Document(f"{name}/{n}", f"Act {n} of {name}.") for n in range(_FILE)))


def train(project: Project) -> None:
    while True:
        project.training.wait(project.training.start("quick", "cpu", activate=True).id)


def activate(project: Project) -> None:
    versions = project.training.versions
    while True:
        versions.activate(random.choice(versions.all()).name)
        versions.roll_back()
        time.sleep(0.005)


WORK: dict[str, Callable[[Project], None]] = {
    "reviewing": lambda _: time.sleep(3600),
    "importing": import_files,
    "training": train,
    "activating": activate,
}


def _work(folder: Path, work: str, confirmed: Connection) -> None:
    project = Project(folder)
    threading.Thread(target=review, args=(project, confirmed), daemon=True).start()
    WORK[work](project)


def kill_during(folder: Path, work: str, seconds: float) -> list[str]:
    """The ids of the decisions that were confirmed before the kill."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["benchmarks.kills"])
    told, confirmed = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(folder, work, confirmed))
    process.start()
    confirmed.close()
    ids = [told.recv()]
    deadline = time.monotonic() + seconds
    while told.poll(max(0, deadline - time.monotonic())) and time.monotonic() < deadline:
        ids.append(told.recv())
    process.kill()
    for job in (folder / "jobs").glob("[0-9]*"):
        launching.kill(JobFolder(job.resolve()))
    process.join()
    with suppress(EOFError):
        while True:
            ids.append(told.recv())
    return ids


def faults(folder: Path, confirmed: set[str]) -> list[str]:
    with Project(folder) as project:
        project.training.stop_all()
        found = upkeep.check(project)
        if lost := confirmed - {event.id for event in project.review.events()}:
            found.append(f"{len(lost)} confirmed decisions were lost.")
        files = Counter(d.id.partition("/")[0] for d in project.documents() if "/" in d.id)
        if set(files.values()) - {_FILE}:
            found.append("A file was imported in part.")
        return found


def run(folder: Path, kills: int, seed: int = 0) -> dict[str, object]:
    chance, demo = random.Random(seed), ASSETS / "demo"
    with Project.create(folder, [demo / "legal-taxonomy.jsonl"]) as project:
        project.add(demo / "legal-documents.jsonl")
        began = time.monotonic()
        project.training.wait(project.training.start("quick", "cpu", activate=True).id)
        training = time.monotonic() - began
    confirmed: set[str] = set()
    found: list[str] = []
    for work in islice(cycle(WORK), kills):
        longest = 1.2 * training if work == "training" else 0.4
        confirmed.update(kill_during(folder, work, chance.uniform(0, longest)))
        found += [f"After {work}: {fault}" for fault in faults(folder, confirmed)]
    with Project(folder) as project:
        jobs = Counter(job.state for job in project.training.jobs(limit=10 * kills))
        totals = {"documents": project.count(), "jobs": dict(jobs)}
    return {"kills": kills, "confirmed": len(confirmed), **totals, "faults": found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to make the project")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    result = run(**vars(parser.parse_args()))
    print(result)
    raise SystemExit(bool(result["faults"]))


if __name__ == "__main__":
    main()
