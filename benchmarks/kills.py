"""Kill a process in the middle of its work on a project, again and again, and see what is lost.

    python -m benchmarks.kills FOLDER --kills 100

Each process does one piece of work while a curator reviews, and is sent SIGKILL at a random
moment of it. A kill counts only if the work had begun and had not ended. After each, the project
must open, pass `check`, and hold every confirmed decision. An import must be there whole or not at
all, and complete when run again. A finished job must become a version, and a stopped one must
leave no text behind. At the end, a killed job is resumed and a new one trained. Linux and macOS.
"""

import argparse
import os
import random
import shutil
import signal
import statistics
import threading
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path

from tqdm import tqdm

from benchmarks.curators import Curator, confirmed, finish, forks, lost, sample_project
from lmtc_assist.jobs import launching
from lmtc_assist.jobs.folder import JobFolder, Outcome
from lmtc_assist.jobs.heartbeat import Status
from lmtc_assist.project import Document, Project, upkeep

ROUND = (
    *("reviewing", "importing", "training", "activating", "publishing", "snapshotting"),
    *("reviewing", "importing", "training", "activating"),
)

_FILE = 450
"""Documents in an imported file: enough for several transactions."""
_REPEATS = 20
_NO_WORKER = ("true", "{job}")


class Shift:
    """What one process does. Each method is a kind of work, with the part to kill as `target`."""

    def __init__(self, project: Project, name: str, recipe: str, parent: Connection) -> None:
        self.project, self.name, self.recipe, self.parent = project, name, recipe, parent

    @contextmanager
    def target(self) -> Iterator[None]:
        self.parent.send(None)
        began = time.monotonic()
        yield
        self.parent.send(time.monotonic() - began)

    def reviewing(self) -> None:
        curator = Curator(self.project, "ben")
        curator.decide()
        with self.target():
            for _ in range(_REPEATS):
                curator.decide()

    def importing(self) -> None:
        documents = _file(self.name)
        with self.target():
            self.project.add(*documents)

    def training(self) -> None:
        """From when the worker has loaded its libraries. Some jobs go on from a killed one."""
        training = self.project.training
        last = training.jobs(1)[0]
        if last.version is None and random.random() < 0.3:
            job = training.resume(last.id, activate=True)
            self._folder(job.id).progress.unlink(missing_ok=True)  # It tells of the last worker.
        else:
            job = training.start(self.recipe, "cpu", activate=True)
        while not (training.status(job.id).stage or training.job(job.id).finished):
            training.advance()
            time.sleep(0.05)
        with self.target():
            job = training.wait(job.id)
        if job.state != "done":
            raise SystemExit(job.message)

    def snapshotting(self) -> None:
        self.project.training.start(self.recipe, launch=_NO_WORKER)
        with self.target():
            self.project.training.advance()

    def publishing(self) -> None:
        """A copy of the first version stands for what a worker made."""
        training = self.project.training
        folder = self._folder(training.start(self.recipe, activate=True, launch=_NO_WORKER).id)
        training.advance()
        shutil.copytree(folder.versions / "v1", folder.model, copy_function=os.link)
        folder.end(Outcome("done"))
        while launching.is_alive(folder):
            time.sleep(0.01)
        with self.target():
            training.collect()

    def activating(self) -> None:
        versions = self.project.training.versions
        names = [version.name for version in versions.all()]
        with self.target():
            for _ in range(_REPEATS):
                versions.activate(random.choice(names))
                versions.roll_back()

    def _folder(self, job_id: int) -> JobFolder:
        return JobFolder(self.project.folder / "jobs" / str(job_id))


def _file(name: str) -> list[Document]:
    return [Document(f"{name}/{n}", f"Act {n} of {name}.") for n in range(_FILE)]


def _work(folder: Path, work: str, name: str, recipe: str, parent: Connection) -> None:
    def crash(failure: threading.ExceptHookArgs) -> None:
        threading.__excepthook__(failure)
        os._exit(1)

    threading.excepthook = crash
    project = Project(folder)
    curator = Curator(project, "ana")
    curator.decide()
    threading.Thread(target=curator.decide_until, args=[lambda: False], daemon=True).start()
    getattr(Shift(project, name, recipe, parent), work)()


def attempt(folder: Path, work: str, name: str, recipe: str, delay: float | None) -> float | None:
    """Kill a process so long into its work. If that had ended by then, gives how long it took."""
    told, parent = forks().Pipe(duplex=False)
    process = forks().Process(target=_work, args=(folder, work, name, recipe, parent))
    process.start()
    parent.close()
    seconds = None
    with told, suppress(EOFError):
        told.recv()
        if not told.poll(delay):
            process.kill()
            launching.kill(_last_job(folder))
        seconds = told.recv()
    process.join()
    if process.exitcode not in (0, -signal.SIGKILL):
        raise RuntimeError(f"A process failed by itself while {work}.")
    while launching.is_alive(_last_job(folder)):
        time.sleep(0.01)
    return seconds


def _last_job(folder: Path) -> JobFolder:
    return JobFolder(max((folder / "jobs").glob("[0-9]*"), key=lambda path: int(path.name)))


def place(folder: Path, work: str) -> str | None:
    """Where a kill landed, by what it left on disk. None if that shows no work under way."""
    job = _last_job(folder)
    if work == "importing":
        stages = {".part": "reading", ".ready": "storing"}
        left = (stages.get(path.suffix) for path in (folder / "imports").iterdir())
        return next((f"{work}: {stage}" for stage in left if stage), None)
    if work == "training":
        return None if job.outcome() else f"{work}: {Status.read(job).stage}"
    if work == "publishing":
        return f"{work}: {'before' if job.model.exists() else 'after'} the move"
    return work


def faults(folder: Path, work: str, name: str) -> Iterator[str]:
    with Project(folder) as project:
        training = project.training
        training.stop_all()
        yield from upkeep.check(project)
        if count := lost(project):
            yield f"{count} confirmed decisions were lost."
        if any(folder.glob("jobs/*/snapshot/texts.jsonl")):
            yield "A snapshot's text was left behind."
        if any(folder.glob("imports/*.*")):
            yield "A staging file was left behind."
        names = [version.name for version in training.versions.all()]
        if {path.name for path in training.versions.folder.iterdir()} != set(names):
            yield "The models' folders are not those that the database lists."
        if work == "publishing" and training.jobs(1)[0].version != training.versions.active_name():
            yield "A finished job's version was not activated."
        if work == "importing":
            (report,) = project.add(*_file(name))
            if {report.added, report.unchanged} != {0, _FILE}:
                yield "A file was imported in part."
        for old in set(names[1:-1]) - {training.versions.active_name()}:
            training.versions.delete(old)  # Each check loads them all.


def faults_of_training(folder: Path, recipe: str) -> Iterator[str]:
    with Project(folder) as project:
        training = project.training
        stopped = [job for job in training.jobs(1000) if not job.version]
        killed = [job for job in stopped if not job.request["owner"]]  # Others had no worker.
        jobs = [training.resume(job.id) for job in killed[:1]]
        for job in (*jobs, training.start(recipe, "cpu")):
            if (ended := training.wait(job.id)).state != "done":
                yield f"Training failed after the kills: {ended.message}"


def run(folder: Path, kills: int, seed: int = 0, recipe: str = "tiny") -> dict[str, object]:
    chance, folder = random.Random(seed), folder.resolve()
    with sample_project(folder) as project:
        first = project.training.wait(project.training.start(recipe, "cpu", activate=True).id)
        made = project.training.versions.get(first.version or "").manifest
    seconds: dict[str, list[float]] = defaultdict(list)
    parts = sum(part["seconds"] for part in made["parts"].values())
    seconds["training"].append(parts + made["scoring_seconds"])
    places: Counter[str] = Counter()
    found, misses = [], 0
    for work in tqdm(islice(cycle(ROUND), kills), "Kills", kills, mininterval=10):
        landed = None
        while not landed:
            name, usual = uuid.uuid4().hex, seconds[work]
            delay = chance.uniform(0, statistics.median(usual)) if usual else None
            if (took := attempt(folder, work, name, recipe, delay)) is None:
                landed = place(folder, work)
            else:
                usual.append(took)
            misses += not landed
            found += [f"After {work}: {fault}" for fault in faults(folder, work, name)]
        places[landed] += 1
    found += faults_of_training(folder, recipe)
    with Project(folder) as project:
        totals = {"confirmed": len(confirmed(project)), "documents": project.count()}
    landings = dict(sorted(places.items()))
    return {"kills": kills, "landed": landings, "uncounted": misses, **totals, "faults": found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to make the project")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--recipe", default="tiny")
    finish(run(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
