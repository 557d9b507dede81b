"""The parts of a model version, in the order of their training. Each has its own subfolder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.jobs.folder import Order
from lmtc_assist.jobs.snapshot import Snapshot
from lmtc_assist.models.meta_lmtc.settings import Settings as MetaLmtcSettings
from lmtc_assist.models.meta_lmtc.train import train as train_meta_lmtc
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec.adapt import adapt
from lmtc_assist.models.tamlec.model import load as load_tamlec
from lmtc_assist.models.tamlec.settings import Settings as TamlecSettings
from lmtc_assist.models.tamlec.train import train as train_tamlec
from lmtc_assist.suggest import training
from lmtc_assist.suggest.version import FIXED_WEIGHTS, RANKER, load_models


class Trained(Protocol):
    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Inputs:
    """What a part is made from."""

    order: Order
    snapshot: Snapshot
    base: Path | None
    """The folder of the starting version."""
    version: Path
    """The new version's folder, which holds the parts before this one."""


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    train: Callable[[Inputs, Run], Trained]
    wanted: Callable[[Order], bool]
    """If not, the starting version's is kept."""
    obstacle: Callable[[Inputs], str | None] = lambda _: None
    """Why this version cannot have the part."""
    shared: bool = True
    """Whether all the processes of a job train it. If not, the first does so afterwards."""


class _FixedWeights:
    def save(self, folder: Path) -> None:
        (folder / FIXED_WEIGHTS).touch()


def _settings(inputs: Inputs, part: str) -> dict[str, Any]:
    if not (settings := inputs.order.settings[part]):
        raise UserError(f"The recipe {inputs.order.recipe} has no {part} to train.")
    return settings


def _lessons(inputs: Inputs) -> list[Document]:
    """What a neural model learns from: not the texts on which the ranker will judge it."""
    documents, order = inputs.snapshot.training, inputs.order
    if order.only or not order.settings.get(RANKER):
        return documents
    kept_back = training.reserved(documents)
    pairs = zip(documents, inputs.snapshot.indexed, strict=True)
    return [document for document, indexed in pairs if indexed.fingerprint not in kept_back]


def _train_meta_lmtc(inputs: Inputs, run: Run) -> Trained:
    data = inputs.snapshot
    settings = from_table(MetaLmtcSettings, _settings(inputs, "meta-lmtc"))
    return train_meta_lmtc(data.taxonomy, _lessons(inputs), data.origin.language, settings, run)


def _train_tamlec(inputs: Inputs, run: Run) -> Trained:
    data, origin = inputs.snapshot, inputs.snapshot.origin
    if inputs.order.task is not None and inputs.base:
        model = load_tamlec(inputs.base / "tamlec", data.taxonomy, run.device)
        return adapt(model, inputs.order.task, data.training, run)
    settings = from_table(TamlecSettings, _settings(inputs, "tamlec"))
    return train_tamlec(
        data.taxonomy, _lessons(inputs), origin.language, settings, run, origin.task_level
    )


def _train_ranker(inputs: Inputs, run: Run) -> Trained:
    data = inputs.snapshot
    settings = from_table(training.Settings, _settings(inputs, RANKER))
    models = load_models(inputs.version, data.taxonomy, str(run.device))
    ranker = training.train(
        data.taxonomy, data.training, data.origin.language, settings, run, models, data.indexed
    )
    return ranker or _FixedWeights()


def _no_hierarchy(inputs: Inputs) -> str | None:
    return (
        "it follows paths, and this vocabulary is flat"
        if inputs.snapshot.taxonomy.is_flat
        else None
    )


PARTS = [
    Part("meta-lmtc", "Meta-LMTC", _train_meta_lmtc, lambda order: order.only != "tamlec"),
    Part("tamlec", "TAMLEC", _train_tamlec, lambda order: order.only != "meta-lmtc", _no_hierarchy),
    Part(RANKER, "Ranker", _train_ranker, lambda order: order.only is None, shared=False),
]
