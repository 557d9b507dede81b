"""Adapt one task: train its generator, and give it a weight in the combined ranking."""

from dataclasses import dataclass
from pathlib import Path

from lmtc_assist.jobs.folder import link_tree, read_json
from lmtc_assist.jobs.worker.inputs import Inputs
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.signals import adaptable
from lmtc_assist.suggest.signals.adaptation import AdaptedTasks, TaskWeights
from lmtc_assist.suggest.version import ADAPTATION, MANIFEST, weighed_signals


@dataclass(frozen=True)
class Adapted:
    tasks: AdaptedTasks
    judged: Path | None
    """The model as the ranker knows it."""

    def save(self, folder: Path) -> None:
        self.tasks.save(folder)
        if self.judged:
            link_tree(self.judged, folder / self.judged.name)


def model_to_adapt(inputs: Inputs) -> Path | None:
    """The starting version's, if it has one with the project's present tasks."""
    if inputs.base is None or not (folder := inputs.base / adaptable().name).is_dir():
        return None
    level = read_json(inputs.base / MANIFEST)["task_level"]
    return folder if level == inputs.snapshot.origin.task_level else None


def weigh_task(inputs: Inputs, _run: Run) -> Adapted:
    """The tasks that were adapted before keep their weights."""
    root, kind = inputs.order.task, adaptable()
    assert root is not None
    weights: dict[str, TaskWeights] = {}
    if inputs.base and (inputs.base / ADAPTATION).is_dir() and model_to_adapt(inputs):
        weights |= AdaptedTasks.load(inputs.base / ADAPTATION).weights
    members = {root, *inputs.snapshot.taxonomy.descendants(root)}
    examples = sum(not members.isdisjoint(d.accepted) for d in inputs.snapshot.training)
    weights[root] = TaskWeights.of(examples, len(inputs.snapshot.training))
    return Adapted(AdaptedTasks(weights), _judged(inputs.base, kind.name) if inputs.base else None)


def note_lost_adaptations(inputs: Inputs, run: Run) -> None:
    """Say so if the new version lacks any that the starting one had."""
    before, after = (
        read_json(version / ADAPTATION / AdaptedTasks.FILE).keys() if version else set()
        for version in (inputs.base, inputs.version)
    )
    taxonomy = inputs.snapshot.taxonomy
    if lost := sorted(taxonomy[root].label for root in before - after if root in taxonomy):
        run.note(
            f"This version does not keep the adaptation to {', '.join(lost)}. "
            "Adapt again if that is suggested too seldom."
        )


def _judged(base: Path, name: str) -> Path | None:
    model = base / ADAPTATION / name if (base / ADAPTATION).is_dir() else base / name
    return model if model.is_dir() and name in weighed_signals(base) else None
