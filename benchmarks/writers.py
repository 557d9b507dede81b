"""Eight processes record decisions during a training job, an import, exports and backups.

    python -m benchmarks.writers FOLDER --documents 20000

Each of those runs in a process of its own, all at once. No process may meet an error, and every
confirmed decision must be in the project, and in each export and backup that began after it.
Linux and macOS.
"""

import argparse
import json
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any

from benchmarks.curators import Curator, confirmed, finish, forks, lost, sample_project
from lmtc_assist.project import Document, Filter, Project, upkeep

_END = "end"
_REST_SECONDS = 1


def review(folder: Path, name: str) -> float:
    with Project(folder) as project:
        curator = Curator(project, name)
        curator.decide_until(folder.with_name(_END).exists)
        return curator.longest


def train(folder: Path, recipe: str) -> None:
    with Project(folder) as project:
        job = project.training.wait(project.training.start(recipe, "cpu", activate=True).id)
    if job.state != "done":
        raise RuntimeError(job.message)


def add(folder: Path, count: int) -> None:
    with Project(folder) as project:
        texts = [document.text for document in project.documents()]
        acts = (Document(f"act-{n}", f"Act {n}. {texts[n % len(texts)]}") for n in range(count))
        report = project.imports.add("acts", acts)
    if report.added != count:
        raise RuntimeError(report.error or report.summary)


def export(project: Project) -> int:
    """Gives the number of confirmed decisions that it lacks."""
    told, log = confirmed(project), project.folder.with_name("log.jsonl")
    project.export(project.folder.with_name("documents.csv"), which=Filter())
    project.exports.log(log)
    return len(told - {json.loads(line)["event"] for line in log.read_bytes().splitlines()})


def back_up(project: Project) -> int:
    """Gives the number of confirmed decisions that it lacks."""
    told, file = confirmed(project), project.folder.with_name("backup.zip")
    upkeep.backup(project, file)
    with upkeep.restore(file, file.with_name("restored")) as restored:
        missing = lost(restored, told)
    shutil.rmtree(restored.folder)
    file.unlink()
    return missing


def repeat(folder: Path, copy: Callable[[Project], int]) -> list[int]:
    missing = []
    with Project(folder) as project:
        while not folder.with_name(_END).exists():
            missing.append(copy(project))
            time.sleep(_REST_SECONDS)
    return missing


def run(
    folder: Path, writers: int = 8, documents: int = 20_000, recipe: str = "tiny"
) -> dict[str, Any]:
    folder = folder.resolve() / "project"
    with sample_project(folder) as project:
        Curator(project, "lead").decide()
    with ProcessPoolExecutor(writers + 4, forks()) as pool:
        try:
            curators = [pool.submit(review, folder, f"curator {n}") for n in range(writers)]
            exports, backups = (pool.submit(repeat, folder, copy) for copy in (export, back_up))
            work = [pool.submit(train, folder, recipe), pool.submit(add, folder, documents)]
            wait(work)
        finally:
            folder.with_name(_END).touch()
    errors = [task.exception() for tasks in (curators, (exports, backups), work) for task in tasks]
    if any(errors):
        return {"faults": [repr(error) for error in errors if error]}
    with Project(folder) as project:
        faults = upkeep.check(project)
        if missing := lost(project) + sum(exports.result()) + sum(backups.result()):
            faults.append(f"{missing} confirmed decisions are missing.")
        return {
            "writers": len({event.curator for event in project.review.events()} - {"", "lead"}),
            "confirmed": len(confirmed(project)),
            "longest_seconds": round(max(curator.result() for curator in curators), 2),
            "exports": len(exports.result()),
            "backups": len(backups.result()),
            "faults": faults,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to make the project and its copies")
    parser.add_argument("--writers", type=int, default=8)
    parser.add_argument("--documents", type=int, default=20_000, help="how many to import")
    parser.add_argument("--recipe", default="tiny")
    finish(run(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
