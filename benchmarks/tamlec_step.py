"""Count what one training step of TAMLEC asks of a device. It runs on one thread of the CPU."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from lmtc_assist.documents import Document
from lmtc_assist.models.base import Progress
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec.examples import Example
from lmtc_assist.models.tamlec.loop import optimise
from lmtc_assist.models.tamlec.loss import batch_loss
from lmtc_assist.models.tamlec.model import Tamlec
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.models.tamlec.train import train
from training.corpus import argument_parser, markdown_table, read_recipe

_COPIES = {"lift_fresh", "_local_scalar_dense", "nonzero", "masked_select"}
"""Making a tensor of an array, reading a number, and results whose size the host must learn."""


class OperationCounter(TorchDispatchMode):
    """Counts torch's operations, in the forward pass, the backward pass and the optimizer."""

    def __init__(self) -> None:
        super().__init__()
        self.operations = 0
        self.views = 0
        """These only describe memory anew, and start no work on a device."""
        self.copies = 0
        """What would be a blocking copy to or from a device."""
        self.attention_shapes: set[tuple[torch.Size, ...]] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = func.overloadpacket.__name__
        is_view = func.is_view or name == "_unsafe_view"
        self.views += is_view
        self.operations += not is_view and func.namespace != "profiler"
        self.copies += name in _COPIES
        if name in ("index", "index_put", "index_put_"):
            self.copies += any(i is not None and i.dtype == torch.bool for i in args[1])
        if name.startswith("_scaled_dot_product") and not name.endswith("backward"):
            self.attention_shapes.add((args[0].shape, args[1].shape))
        return func(*args, **(kwargs or {}))


def take_steps(
    model: Tamlec,
    documents: Sequence[Document],
    steps: int,
    size: int,
    watcher: AbstractContextManager[Any],
) -> float:
    """Train on batches of a size within `watcher`, and return the CPU seconds of a step.

    One more step comes first, in which the optimizer makes its state for every task.
    """
    texts = model.lexicon.read(documents, model.settings)
    examples = [Example.of(document, model.space) for document in documents]
    tasks, times, stack = list(model.generators), [], ExitStack()

    def loss_of(rows: Sequence[int]) -> Tensor:
        return batch_loss(model, model.read(texts[rows]), [examples[row] for row in rows], tasks)

    def report(progress: Progress) -> None:
        times.append(time.process_time())
        if progress.step == 1:
            stack.enter_context(watcher)

    run = Run(report=report)
    first = {task: row for row, example in enumerate(examples) for task in example.tasks}
    orders = (run.random("batch", step).permutation(len(documents)) for step in range(steps))
    batches = [sorted(set(first.values())), *(order[:size].tolist() for order in orders)]
    with stack:
        optimise("Counting", model.network, {"": 1e-4}, 0.01, batches, loss_of, run)
    return (times[-1] - times[0]) / steps


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--documents", type=int, default=600)
    parser.add_argument("--recipes", nargs="+", default=["cpu", "gpu"])
    parser.add_argument("--batch-sizes", nargs="+", type=int, default=[32, 256])
    parser.add_argument("--steps", type=int, default=6)
    args = parser.parse_args()
    torch.set_num_threads(1)
    documents = args.data.split(args.split)[: args.documents]
    rows = []
    for recipe in args.recipes:
        settings = from_table(Settings, read_recipe("tamlec", recipe))
        settings = replace(settings, epochs=0, min_steps=1)
        model = train(args.data.taxonomy, documents, "en", settings, Run())
        for size in args.batch_sizes:
            counter = OperationCounter()
            take_steps(model, documents, args.steps, size, counter)
            seconds = take_steps(model, documents, args.steps, size, nullcontext())
            counts = (n // args.steps for n in (counter.operations, counter.views, counter.copies))
            shapes = len(counter.attention_shapes)
            rows.append([recipe, len(model.generators), size, *counts, f"{seconds:.3f}", shapes])
    each = ["Operations", "Views", "Copies", "CPU seconds"]
    shapes_heading = f"Attention shapes in {args.steps} steps"
    print(markdown_table(["Recipe", "Tasks", "Batch", *each, shapes_heading], rows))


if __name__ == "__main__":
    main()
