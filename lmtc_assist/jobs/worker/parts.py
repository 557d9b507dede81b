"""The parts of a model version, in the order of their training. Each has its own subfolder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from lmtc_assist.errors import UserError
from lmtc_assist.jobs.worker import adapting
from lmtc_assist.jobs.worker.inputs import Inputs
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.suggest.signals import NeuralSignal, adaptable, neural_models
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.training.trainer import Trainer, fixed_ranker, reserved
from lmtc_assist.suggest.version import (
    ADAPTATION,
    RANKER,
    Ranking,
    load_models,
    load_ranking,
)


class Trained(Protocol):
    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    train: Callable[[Inputs, Run], Trained]
    wanted: bool
    """If not, the starting version's is kept."""
    obstacle: str | None = None
    """Why this version cannot have the part."""
    shared: bool = True
    """Whether all the processes of a job train it. If not, the first does so afterwards."""


def parts_of(inputs: Inputs) -> list[Part]:
    """Each registered neural model, the ranker with the other signals, and any adaptation."""
    only, taxonomy = inputs.order.only, inputs.snapshot.taxonomy
    wanted = [name for name in neural_models() if only in (None, name) and name not in inputs.kept]
    models = [
        Part(n, kind.title, partial(_train_model, kind), n in wanted, kind.obstacle(taxonomy))
        for n, kind in neural_models().items()
    ]
    parts = [*models, Part(RANKER, "Ranker", _train_ranker, only is None, shared=False)]
    adapts = inputs.order.task is not None
    if adapts or only not in (None, adaptable().name):  # New generators end an adaptation.
        parts.append(Part(ADAPTATION, "Task weights", adapting.weigh_task, adapts, shared=False))
    return parts


def fixed_ranking(inputs: Inputs) -> Trained:
    """For a version whose recipe has no ranker, so that it too holds its own weights."""
    index = inputs.snapshot.empty_index()
    index.learn(inputs.snapshot.indexed)
    return Ranking(fixed_ranker(index))


def _settings(inputs: Inputs, part: str, kind: type) -> Any:
    if not (table := inputs.order.settings.get(part)):
        raise UserError(f"The recipe {inputs.order.recipe} has no {part} to train.")
    return from_table(kind, table)


def _train_model(kind: type[NeuralSignal], inputs: Inputs, run: Run) -> Trained:
    """In a full training it does not learn the texts on which the ranker will judge it."""
    data, order = inputs.snapshot, inputs.order
    index = data.empty_index()
    kept_back = reserved(data.indexed) if not order.only and order.settings.get(RANKER) else ()
    learned = [n for n, example in enumerate(data.indexed) if example.fingerprint not in kept_back]
    documents, examples = [data.training[n] for n in learned], [data.indexed[n] for n in learned]
    given = partial(TrainingSet, index, documents, examples, run=run)
    if order.task is not None and (start := adapting.model_to_adapt(inputs)):
        return kind.load(start, index, str(run.device)).adapt(order.task, given(settings=None))
    settings = _settings(inputs, kind.name, kind.settings)
    fitted = kind.fit(given(settings=settings, task_level=data.origin.task_level))
    assert fitted is not None
    if order.task is None:
        return fitted
    run.note(f"There was no {kind.title} model with these tasks, so one was trained first.")
    return fitted.adapt(order.task, given(settings=None))


def _train_ranker(inputs: Inputs, run: Run) -> Trained:
    data = inputs.snapshot
    index = data.empty_index()
    settings = _settings(inputs, RANKER, Settings)
    trainer = Trainer(index, data.training, settings, run, data.indexed, data.last_finished)
    if inputs.is_update and inputs.base:
        return trainer.update(load_ranking(inputs.base, index, str(run.device), run.note))
    models = load_models(inputs.version, index, str(run.device))
    inputs.loaded.update((own.name, own.model) for own in models if isinstance(own, NeuralSignal))
    return trainer.train(models)
