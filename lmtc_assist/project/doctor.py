"""Find out whether training works here, and how fast, by short jobs on a made-up project."""

import json
import math
import random
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.jobs import launching, recipes
from lmtc_assist.project.project import Project
from lmtc_assist.project.training.training import Job, Training
from lmtc_assist.scratch import ScratchFolder
from lmtc_assist.suggest.signals import adaptable, neural_models
from lmtc_assist.suggest.version import RANKER
from lmtc_assist.wording import counted

DEFAULT_RECIPE = "tiny"

_FEW_STEPS = {"epochs": 1, "min_steps": 20, "meta_steps": 3, "adapt_steps": 10, "trees": 20}
_DOCUMENTS = 120
_LOG_LINES = 30
_TOPICS = {
    "farming": ("wheat", "cattle", "orchard", "tractor"),
    "shipping": ("harbour", "cargo", "ferry", "anchor"),
    "weather": ("storm", "frost", "drought", "fog"),
}
_FILLERS = ("report", "council", "spring", "budget", "village", "survey", "notice", "meeting")


@dataclass(frozen=True)
class Check:
    title: str
    passed: bool
    detail: str
    """The speed, or the cause of the failure."""
    notes: Sequence[str] = ()
    log: str = ""
    """The end of a failed worker's log."""


def examine(
    recipe: str = DEFAULT_RECIPE,
    device: str = "auto",
    launch: Sequence[str] | None = None,
    folder: Path | None = None,
) -> Generator[Check, None, None]:
    """Each part has a job of its own, so that one that crashes hides nothing about the others.

    The project lies in `folder`, or else in the system's temporary one, and is removed.
    """
    if recipe not in recipes.names():
        raise UserError(f"The recipe must be one of: {', '.join(recipes.names())}.")
    if folder is not None and not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    launch = launch if launch is not None else launching.configured_command()
    with ScratchFolder(folder) as scratch, _made_up_project(scratch) as project:
        training, placed = project.training, False
        try:
            for title, part, job in _jobs(training, recipe, scratch, device, launch):
                ended = training.wait(job.id)
                status = training.status(job.id)
                if not placed and not status.device:
                    yield _failure("Starting a worker", training, ended)
                    return
                if not placed:
                    notes = [note for note in status.notes if note.startswith("The device ")]
                    yield Check("Starting a worker", True, status.device, notes)
                    placed = True
                yield _verdict(title, part, training, ended)
        finally:
            training.stop_all()


def _jobs(
    training: Training, recipe: str, scratch: Path, device: str, launch: Sequence[str]
) -> Iterator[tuple[str, str, Job]]:
    """A title, a part and its job. Each is queued only once the one before it has been judged."""
    parts = [part for part, table in recipes.load(recipe).settings.items() if table]
    models, adapts = neural_models(), adaptable()
    for part in parts:
        file, only = _shortened(recipe, part, scratch), part if part in models else None
        job = training.start(file, device, only=only, activate=True, launch=launch)
        yield models[part].title if only else "Ranker", part, job
        if part == adapts.name and training.job(job.id).version:
            job = training.adapt(next(iter(_TOPICS)), device, activate=False, launch=launch)
            yield "Adapting a task", part, job


def _shortened(recipe: str, part: str, scratch: Path) -> Path:
    """A recipe file with one part, at its full size but for a few steps."""
    lines = [f'extends = "{recipe}"', "fewest_documents = 3"]
    for name, table in recipes.load(recipe).settings.items():
        lines.append(f"[{name}]")
        if name == part:
            lines += [f"{key} = {few}" for key, few in _FEW_STEPS.items() if table.get(key)]
            lines += ["prune = false"] * (name == RANKER)
        else:
            lines.append('settings = "none"')
    (file := scratch / f"{part}.toml").write_text("\n".join(lines), encoding="utf-8")
    return file


def _verdict(title: str, part: str, training: Training, job: Job) -> Check:
    if job.version is None:
        return _failure(title, training, job)
    curves = training.status(job.id).curves.values()
    if not all(math.isfinite(loss) for curve in curves for _, loss in curve):
        return Check(title, False, "Its loss is not a finite number.")
    made = training.versions.get(job.version).manifest
    seconds, steps = made["parts"][part]["seconds"], sum(curve[-1][0] for curve in curves)
    work = counted(steps, "step") if steps else counted(made["snapshot"]["documents"], "document")
    speed = f"{work} in {seconds:.1f} s; the whole job took {made['seconds']:.1f} s"
    if made["processes"] > 1:
        speed += f", with {made['processes']} processes"
    notes = [note for note in made["notes"] if "could not be downloaded" in note]
    return Check(title, not notes, speed, notes)


def _failure(title: str, training: Training, job: Job) -> Check:
    path = training.log_file(job.id)
    lines = path.read_text("utf-8", "replace").splitlines() if path.exists() else []
    cause = job.message.replace("; see worker.log", "")  # It goes with the project.
    return Check(title, False, cause, log="\n".join(lines[-_LOG_LINES:]))


def _made_up_project(scratch: Path) -> Project:
    parents: dict[str, list[str]] = {top: [] for top in _TOPICS}
    parents |= {leaf: [top] for top in _TOPICS for leaf in _TOPICS[top]}
    records = (json.dumps({"id": c, "label": c, "parents": above}) for c, above in parents.items())
    (taxonomy := scratch / "taxonomy.jsonl").write_text("\n".join(records), encoding="utf-8")
    leaves, chance = [c for c in parents if parents[c]], random.Random(0)
    documents = []
    for number in range(_DOCUMENTS):
        labels = chance.sample(leaves, 2)
        words = [*labels, chance.choice(leaves), *chance.choices(_FILLERS, k=40)]
        chance.shuffle(words)
        documents.append(Document(str(number), " ".join(words) + ".", labels=tuple(labels)))
    project = Project.create(scratch / "project", [taxonomy])
    project.add(*documents)
    return project
