"""Compare a device with the CPU, for the speed and accuracy of each neural model.

    python -m benchmarks.devices --data DIR --device cuda

Each model of the recipe is trained on the device, and then suggests there and on the CPU. The CPU
takes only the first steps of that training, and trains the baseline recipe in full.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.jobs import recipes
from lmtc_assist.jobs.worker.devices import choose, describe
from lmtc_assist.models.base import Model, Progress
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals import NeuralSignal, neural_models
from lmtc_assist.suggest.signals.base import TrainingSet
from training.corpus import argument_parser, markdown_table
from training.samples import positive, sample

HEADER = (
    *("Model", "Recipe", "Device", "Training, s", "Step, s"),
    *("Documents a second", "RP@5", "nDCG@5"),
)

_CPU = torch.device("cpu")
_K = 5


class _EnoughStepsError(Exception):
    """Cancels a training that is only timed."""


class StepTimer:
    """Times the steps of a training's first phase, and may cancel the training after `most`."""

    def __init__(self, most: int | None = None) -> None:
        self._most = most
        self._times: dict[str, list[tuple[int, float]]] = defaultdict(list)

    def __call__(self, progress: Progress) -> None:
        if progress.loss is not None:  # Reading the loss has waited for the device.
            self._times[progress.phase].append((progress.step, time.perf_counter()))
            if self._most is not None and sum(map(len, self._times.values())) > self._most:
                raise _EnoughStepsError

    def median(self) -> str:
        """In seconds. The first step, which warms the device up, is left out."""
        steps, times = np.diff(next(iter(self._times.values()), [(0, 0.0)]), axis=0).T
        return f"{np.median(times / steps):.3f}" if len(steps) else ""


def suggest(model: Model, documents: Sequence[Document]) -> list[str]:
    """Documents a second, RP and nDCG. A first pass over a few has the concepts encoded."""
    model.rank(documents[:8], _K)
    began = time.perf_counter()
    rankings = model.rank(documents, _K)
    rate = len(documents) / (time.perf_counter() - began)
    gold = (set(document.accepted) for document in documents)
    scores = mean_scores(([s.id for s in ranking] for ranking in rankings), gold, _K)
    return [f"{rate:.1f}", *(f"{100 * scores[name]:.1f}" for name in ("RP", "nDCG"))]


def train(
    kind: type[NeuralSignal], data: TrainingSet, device: torch.device, timer: StepTimer
) -> tuple[NeuralSignal, list[str]]:
    """The model, with the seconds of its training and of a step."""
    began = time.perf_counter()
    signal = kind.fit(replace(data, run=Run(device, report=timer, note=_note)))
    assert signal is not None
    return signal, [f"{time.perf_counter() - began:.1f}", timer.median()]


def compare(
    kind: type[NeuralSignal],
    data: TrainingSet,
    scored: Sequence[Document],
    device: torch.device,
    cpu_steps: int,
) -> Iterator[list[str]]:
    """A row for the device, and one for the same weights on the CPU."""
    signal, times = train(kind, data, device, StepTimer())
    yield [describe(device), *times, *suggest(signal.model, scored)]
    timer = StepTimer(cpu_steps)
    with suppress(_EnoughStepsError):
        train(kind, data, _CPU, timer)
    with TemporaryDirectory() as folder:
        signal.save(Path(folder))
        loaded = kind.load(Path(folder), data.index, "cpu")
        yield [describe(_CPU), "", timer.median(), *suggest(loaded.model, scored)]


def _note(note: str) -> None:
    print(note, file=sys.stderr)


def main(words: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--recipe", default="gpu", help="a name or a .toml file")
    parser.add_argument("--baseline", default="cpu", help="the recipe that the CPU trains in full")
    parser.add_argument("--language", default="en")
    parser.add_argument("--finished", type=positive, default=2_000, help="documents of train")
    parser.add_argument("--scored", type=positive, default=200, help="documents of dev")
    parser.add_argument("--cpu-steps", type=positive, default=1, help="to time on the CPU")
    args = parser.parse_args(words)
    try:
        device = choose(args.device, _note)
        recipe, baseline = recipes.load(args.recipe), recipes.load(args.baseline)
    except UserError as error:
        parser.error(str(error))
    finished = sample(args.data.split("train"), args.finished, seed=0)
    scored = sample(args.data.split("dev"), args.scored, seed=0)
    data = TrainingSet(CorpusIndex(args.data.taxonomy, args.language), finished, [], None, Run())
    rows = []
    for name, kind in neural_models().items():
        if kind.obstacle(args.data.taxonomy):
            continue
        if table := recipe.settings[name]:
            given = replace(data, settings=from_table(kind.settings, table))
            for cells in compare(kind, given, scored, device, args.cpu_steps):
                rows.append([kind.title, recipe.name, *cells])
                print(*rows[-1], file=sys.stderr)
        if table := baseline.settings[name]:
            given = replace(data, settings=from_table(kind.settings, table))
            signal, times = train(kind, given, _CPU, StepTimer())
            cells = [describe(_CPU), *times, *suggest(signal.model, scored)]
            rows.append([kind.title, baseline.name, *cells])
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
