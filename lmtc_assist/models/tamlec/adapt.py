"""Few-shot adaptation (the paper's Section 4.3): train one task's generator, and nothing else."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit
from torch import Tensor

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.examples import Example, concepts_taught
from lmtc_assist.models.tamlec.lexicon import ExampleVectors
from lmtc_assist.models.tamlec.loop import optimise
from lmtc_assist.models.tamlec.loss import batch_loss
from lmtc_assist.models.tamlec.model import Tamlec
from lmtc_assist.models.tamlec.network import Generator
from lmtc_assist.models.tamlec.predictor import Reading

PHASE = "Adapting TAMLEC"
_INSIDE_A_STEP = 32
_OUTSIDE_A_STEP = 64
_MOST_OUTSIDE = 1_000


def adapt(
    model: Tamlec, task_root: str, documents: Sequence[Document], run: Run, freeze: bool = True
) -> Tamlec:
    """A new model whose generator for one task has learned from the documents.

    Pass all the project's documents: finished ones with no label in the task teach when to keep
    out of it. `freeze=False` fine-tunes the shared weights too, which experiments compare with.
    """
    space, settings = model.space, model.settings
    if task_root not in space.tasks:
        raise UserError(f"The concept {task_root!r} is not the root of a task (TAT).")
    members = space.tasks[task_root].concepts
    inside, outside = _choose(model, task_root, documents, run)
    chosen = inside[: settings.adapt_documents] + outside[:_MOST_OUTSIDE]
    split = min(len(inside), settings.adapt_documents)
    examples = [Example.of(document, space) for document in chosen]
    is_new = task_root not in model.generators
    if not inside or (is_new and not any(task_root in example.tasks for example in examples)):
        raise UserError(
            f"No document has a label under {space.taxonomy[task_root].label!r} yet. "
            "Label a few, then adapt."
        )

    network = deepcopy(model.network)
    if is_new:
        run.seed_torch(PHASE)
        generator = Generator(settings, task_root, [])
        network.generators.append(generator)
    else:
        generator = next(
            g for g in network.modules() if isinstance(g, Generator) and g.root == task_root
        )
    generator.extend(sorted(concepts_taught(examples) & members))
    generator.state, generator.documents = "adapted", len(inside)
    adapted = Tamlec(space, settings, model.lexicon, model.names, network.to(run.device))

    texts = model.lexicon.read(chosen, settings)
    took = _options_taken(adapted, task_root, examples)
    generator.examples = vectors = ExampleVectors(sparse.csr_array(took) @ texts.vectors)

    def read(rows: Sequence[int]) -> Reading:
        reading = adapted.read(texts[rows])
        reading.likeness[task_root] = vectors.likeness(reading.vectors, own=took[:, rows])
        return reading

    def loss_of(rows: Sequence[int]) -> Tensor:
        return batch_loss(adapted, read(rows), [examples[row] for row in rows], [task_root])

    batches = _batches(split, len(chosen), len(outside) / len(inside), settings.adapt_steps, run)
    network.eval().requires_grad_(False)
    if took.any():
        odds = adapted.enter(read(batches[0]), task_root).cpu().numpy()
        entered = sum(task_root in examples[row].tasks for row in batches[0])
        shift = _entry_shift(odds, entered)
        generator.entry[-1] += shift if outside else min(shift, 0)
    trained = generator if freeze else network
    trained.requires_grad_(True)
    # Without a document to keep out, the entry would learn to let every document in.
    generator.entry.requires_grad_(bool(outside))
    rate = settings.correction_rate if generator.settled else settings.adapt_rate
    optimise(PHASE, trained, {"": rate}, 0, batches, loss_of, run)
    network.requires_grad_(True)
    return adapted


def _choose(
    model: Tamlec, task: str, documents: Sequence[Document], run: Run
) -> tuple[list[Document], list[Document]]:
    """The documents with a decision in the task, most instructive first, and the finished rest."""
    members = model.space.tasks[task].concepts
    unmet = members.difference(model.generators[task].concepts if task in model.generators else ())
    inside, outside = [], []
    for number in run.random(PHASE).permutation(len(documents)):
        document = documents[number]
        if not members.isdisjoint((*document.accepted, *document.rejected)):
            inside.append(document)
        elif document.done:
            outside.append(document)
    inside.sort(key=lambda d: (unmet.isdisjoint(d.accepted), members.isdisjoint(d.rejected)))
    return inside, outside


def _options_taken(model: Tamlec, task: str, examples: Sequence[Example]) -> NDArray[np.float32]:
    """1 where a document takes the option of a generator's row, shape (rows, documents).

    Paths to concepts that the full training taught are left out: a sample would only blur those.
    """
    space, rows, generator = model.space, model.rows[task], model.generators[task]
    gained = set(generator.concepts[generator.settled :])
    took = np.zeros((len(generator.free), len(examples)), np.float32)
    for document, example in enumerate(examples):
        for path in example.accepted:
            if path[-1] in gained:
                took[rows[[*map(space.step, path), space.end(path[-1])]], document] = 1
    took[0] = 0
    return took


def _entry_shift(odds: NDArray[np.float32], entered: int) -> float:
    """What to add to some documents' log-odds so that about `entered` of them are let in.

    ExampleVectors raise every document's odds, by more than a few small steps could take back.
    """
    share = (entered + 0.5) / (len(odds) + 1)
    reach = np.abs(odds).max() + 20
    return float(brentq(lambda shift: expit(odds + shift).mean() - share, -reach, reach))


def _batches(split: int, documents: int, ratio: float, steps: int, run: Run) -> list[list[int]]:
    """Documents before `split` are inside the task, and the project has `ratio` others to each.

    A batch keeps that ratio if it can. A few examples would drown in thousands of others.
    """
    inside = min(split, _INSIDE_A_STEP)
    outside = min(documents - split, _OUTSIDE_A_STEP, round(inside * ratio))
    batches = []
    for step in range(steps):
        random = run.random(PHASE, step + 1)
        others = split + random.choice(documents - split, outside, replace=False)
        batches.append([*random.choice(split, inside, replace=False).tolist(), *others.tolist()])
    return batches
