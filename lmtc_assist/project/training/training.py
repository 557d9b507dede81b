"""Ask for training and adaptation, and follow the jobs that do it."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lmtc_assist.errors import StorageError, UserError
from lmtc_assist.jobs import launching, recipes
from lmtc_assist.jobs.folder import Order
from lmtc_assist.jobs.heartbeat import Status
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.training.activation import UNLESS_WORSE, Activate
from lmtc_assist.project.training.device import check_device, found_device
from lmtc_assist.project.training.plans import Estimate, Plans, can_adapt
from lmtc_assist.project.training.queue import Queue, adaptation_obstacle, require_intact
from lmtc_assist.project.training.versions import REMEDY, Versions
from lmtc_assist.store import versions
from lmtc_assist.store.review import log
from lmtc_assist.store.versions import Job, Version
from lmtc_assist.suggest.signals import adaptable, meta_learner, neural_models
from lmtc_assist.suggest.version import weighed_signals

DEFAULT_RECIPE = recipes.DEFAULT

_POLL_SECONDS = 0.25


class Training:
    """Asking returns at once. The app starts queued jobs; without it, `wait` or `advance` does."""

    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._queue = Queue(data)
        self.versions = Versions(data)
        self.plans = Plans(data)

    @staticmethod
    def recipe_names() -> list[str]:
        return recipes.names()

    @staticmethod
    def model_names() -> list[str]:
        """The models that `start` can train by themselves, with `only`."""
        return list(neural_models())

    @staticmethod
    def default_device() -> str | None:
        """Where a job would run, in words. None while that is being found out."""
        return found_device()

    def start(
        self,
        recipe: str | Path = DEFAULT_RECIPE,
        device: str = "auto",
        *,
        only: str | None = None,
        seed: int = 0,
        activate: Activate = None,
        launch: Sequence[str] | None = None,
        full: bool = False,
    ) -> Job:
        """Queue a training. Unless `activate` is given, the held-out gate decides that.

        If little has changed it updates the active version, unless it is to be `full`.
        """
        if only is not None:
            if only not in (models := neural_models()):
                raise UserError(f"Unknown model {only!r}. The models are: {', '.join(models)}.")
            if obstacle := models[only].obstacle(self._data.release.taxonomy):
                raise UserError(f"{models[only].title} {obstacle}.")
        chosen = recipes.load(recipe)
        if shortfall := self.plans.shortfall(chosen):
            raise UserError(shortfall)
        if only:
            if not chosen.settings.get(only):
                raise UserError(_lacks(chosen, only))
            require_intact(self.versions, self.versions.active_name())
        pause = chosen.about.checkpoint_seconds
        order = Order(chosen.name, chosen.settings, device, seed, only, None, pause, full)
        return self._enqueue(order, activate, launch, self.plans.estimate(chosen, only, order))

    def meta_train(self, recipe: str = DEFAULT_RECIPE, device: str = "auto") -> Job:
        """Queue a training of the meta-learning model alone, if that can change the suggestions."""
        if obstacle := self.cannot_meta_train(recipe):
            raise UserError(obstacle)
        return self.start(recipe, device, only=meta_learner().name)

    def cannot_meta_train(self, recipe: str) -> str | None:
        model, chosen, active = meta_learner(), recipes.load(recipe), self.versions.active_name()
        if not chosen.settings.get(model.name):
            return _lacks(chosen, model.name)
        try:
            require_intact(self.versions, active)
            weighed = weighed_signals(self.versions.folder / active if active else None)
        except UserError as error:
            return str(error)
        if model.name not in weighed:
            return (
                f"{active} gives {model.title}'s network no weight, so a new one would change "
                "nothing in Review. Retraining with this recipe meta-trains it too, and judges "
                "it again."
            )
        return self.plans.shortfall(chosen)

    def meta_training_estimate(self, recipe: str) -> Estimate | None:
        return self.plans.estimate(recipes.load(recipe), meta_learner().name)

    def adapt(
        self,
        task_root: str,
        device: str = "auto",
        *,
        seed: int = 0,
        activate: Activate = None,
        launch: Sequence[str] | None = None,
    ) -> Job:
        """Queue the training of one task's generator, with the rest of the active model frozen.

        If there is no TAMLEC model to start from, the job first trains the default recipe's.
        """
        if obstacle := self.cannot_adapt(task_root):
            raise UserError(obstacle)
        require_intact(self.versions, self.versions.active_name())
        model, active, usual = adaptable().name, self.active(), recipes.load(DEFAULT_RECIPE)
        made: dict[str, Any] = active.manifest if active else {"recipe": usual.name, "settings": {}}
        settings = made["settings"] | {model: made["settings"].get(model) or usual.settings[model]}
        order = Order(made["recipe"], settings, device, seed, model, task_root)
        estimate = None if self.adapting_trains_first() else self.plans.adaptation_estimate()
        return self._enqueue(order, activate, launch, estimate)

    def adapting_trains_first(self) -> bool:
        """Whether an adaptation would have to train the whole of TAMLEC, which takes longer."""
        active = self.active()
        return not (active and can_adapt(active, self._data.task_level))

    def cannot_adapt(self, task_root: str) -> str | None:
        """Why a task cannot be adapted now, if it cannot."""
        if obstacle := adaptation_obstacle(self._data, task_root):
            return obstacle
        if damage := self.versions.damage(self.versions.active_name()):
            return f"{damage} {REMEDY}"
        examples, held_out = self.plans.task_examples(task_root)
        if examples:
            return None
        which = "Every document with a label in this task is held out" if held_out else None
        return f"{which or 'No document has a label in this task yet'}. Label a few, then adapt."

    def resume(
        self, job_id: int, *, activate: Activate = None, launch: Sequence[str] | None = None
    ) -> Job:
        """Queue a failed or cancelled job again. It goes on from its last checkpoint."""
        request = self.job(job_id).request | _terms(activate, launch)
        with self._data.store.write() as db:
            if not versions.requeue_job(db, job_id, request):
                raise UserError("Only a job that failed or was cancelled can be resumed.")
            if launch:
                self._queue.commands[job_id] = launch
        return self.job(job_id)

    def cancel(self, job_id: int) -> None:
        """Ask a job to stop. A running one does within seconds, and keeps its checkpoint."""
        self._queue.cancel(job_id)

    def active(self) -> Version | None:
        return self.versions.active()

    def job(self, job_id: int) -> Job:
        with self._data.store.read() as db:
            if (found := versions.job(db, job_id)) is None:
                raise UserError(f"The project has no job {job_id}.")
        return found

    def jobs(self, limit: int = 50) -> list[Job]:
        """The latest jobs, newest first."""
        self.collect()
        with self._data.store.read() as db:
            return versions.latest_jobs(db, limit)

    def unfinished(self) -> list[Job]:
        """The running job, then those that wait."""
        return self._queue.unfinished()

    def status(self, job_id: int) -> Status:
        """A job's phase, notes and loss curves, as its worker last wrote them."""
        return Status.read(self._queue.folder(job_id))

    def log_file(self, job_id: int) -> Path:
        return self._queue.folder(job_id).log

    def collect(self) -> None:
        """Publish a job that has ended, perhaps while no app was running."""
        # On a disk that is still full the project must open all the same.
        with suppress(StorageError, OSError):
            self._queue.advance(start=False)

    def advance(self) -> None:
        """`collect`, then start the next job. Writing its snapshot can take seconds."""
        self._queue.advance(start=True)

    def wait(self, job_id: int, watch: Callable[[Job], None] = lambda _: None) -> Job:
        """Move the queue along until a job has ended."""
        while True:
            self.advance()
            if (job := self.job(job_id)).finished:
                return job
            watch(job)
            time.sleep(_POLL_SECONDS)

    def stop_all(self) -> None:
        """Cancel every job, and wait until no worker is left."""
        waiting = self.unfinished()
        for job in reversed(waiting):
            self.cancel(job.id)
        for job in waiting:
            self.wait(job.id)

    def _enqueue(
        self,
        order: Order,
        activate: Activate,
        launch: Sequence[str] | None,
        estimate: Estimate | None,
    ) -> Job:
        check_device(order.device)
        request = {"order": asdict(order), **_terms(activate, launch)}
        request["expected"] = asdict(estimate) if estimate else {}
        with self._data.store.write() as db:
            job_id = versions.add_job(db, request, log.latest(db))
            if launch:
                self._queue.commands[job_id] = launch
        return self.job(job_id)


def _lacks(recipe: recipes.Recipe, model: str) -> str:
    return f"The {recipe.name} recipe has no {neural_models()[model].title}."


def _terms(activate: Activate, launch: Sequence[str] | None) -> dict[str, Any]:
    """A job with a launch command of its own can be started only by its `owner`."""
    if activate not in (None, True, False, UNLESS_WORSE):
        raise UserError(f"activate must be True, False, None or {UNLESS_WORSE!r}.")
    if launch is not None:
        launching.checked(launch)
    return {"activate": activate, "owner": os.getpid() if launch else None}
