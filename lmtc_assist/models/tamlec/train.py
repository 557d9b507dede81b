"""Train TAMLEC's shared weights and all its generators together."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import count, islice

import numpy as np
import torch
from torch import Tensor

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Progress
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.examples import Example, concepts_taught
from lmtc_assist.models.tamlec.lexicon import Lexicon, Texts
from lmtc_assist.models.tamlec.loop import optimise
from lmtc_assist.models.tamlec.loss import batch_loss
from lmtc_assist.models.tamlec.model import Tamlec
from lmtc_assist.models.tamlec.network import Generator, Network
from lmtc_assist.models.tamlec.predictor import Reading
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.models.tamlec.space import LabelSpace
from lmtc_assist.models.vectors import word_vectors
from lmtc_assist.taxonomy import Taxonomy

PHASE = "Training TAMLEC"
_SAMPLE = 32
_MOST_KEPT_MATCHES = 30_000_000
_SMALLEST_BATCH = 32
_BATCHES_AN_EPOCH = 32


def train(
    taxonomy: Taxonomy,
    documents: Sequence[Document],
    language: str,
    settings: Settings,
    run: Run,
    task_level: int = 1,
) -> Tamlec:
    """Learn from finished documents, and from what was decided about open ones."""
    space = LabelSpace(taxonomy, task_level)
    documents = [d for d in documents if d.done or d.known or d.rejected]
    examples = []
    for number, document in enumerate(documents):
        if number % 2_000 == 0:
            run.report(Progress("Completing paths", number, len(documents)))
        examples.append(Example.of(document, space))
    counts = Counter(task for example in examples for task in example.tasks)
    if not counts:
        raise UserError("TAMLEC has nothing to learn from: no document has an accepted concept.")
    lexicon, texts, names = Lexicon.fit(documents, taxonomy, language, settings)

    run.seed_torch(PHASE)
    taught = concepts_taught(examples)
    network = Network(settings, len(lexicon.vocabulary), sorted(taught))
    tasks = sorted(task for task in counts if counts[task] >= settings.min_task_documents)
    for task in tasks:
        generator = Generator(settings, task, sorted(taught & space.tasks[task].concepts))
        generator.documents = counts[task]
        network.generators.append(generator)
    if settings.reader == "tokens":
        source = settings.word_vectors_file, settings.word_vectors_model
        vectors = word_vectors(lexicon.spellings(documents), settings.text_width, *source, run)
        network.encoder.words.data[:-1] = torch.from_numpy(vectors)
    model = Tamlec(space, settings, lexicon, names, network.to(run.device))
    if not tasks:
        run.note(
            f"No task has {settings.min_task_documents} documents yet, "
            "so TAMLEC ranks concepts by their names alone."
        )
        return model
    _start_entries(model, texts)

    read = _reader(model, texts, taught)

    def loss_of(rows: Sequence[int]) -> Tensor:
        return batch_loss(model, read(rows), [examples[row] for row in rows], tasks)

    rates = {"": settings.learning_rate} | dict.fromkeys(
        ("words", "labels", "free", "entry"), settings.table_rate
    )
    batches = _batches(len(documents), settings, run)
    optimise(PHASE, network, rates, settings.weight_decay, batches, loss_of, run)
    return model


def _reader(
    model: Tamlec, texts: Texts, taught: Collection[str]
) -> Callable[[Sequence[int]], Reading]:
    """A small project repeats its documents many times, so their name matches are kept.

    Only the options that training can meet are: a few of a large taxonomy's.
    """
    space, documents = model.space, range(len(texts.tokens))
    met = np.unique([*map(space.step, space.tasks), *(o for c in taught for o in space.options(c))])
    if len(met) * len(documents) > _MOST_KEPT_MATCHES:
        return lambda rows: model.read(texts[rows])
    some = (texts[documents[start : start + _SAMPLE]] for start in documents[::_SAMPLE])
    kept = np.concatenate([model.match(own)[met].T for own in some])

    def read(rows: Sequence[int]) -> Reading:
        matches = np.zeros((2 * len(space.ids), len(rows)), np.float32)
        matches[met] = kept[list(rows)].T
        return model.read(texts[rows], matches)

    return read


@torch.no_grad()
def _start_entries(model: Tamlec, texts: Texts) -> None:
    """Start each task's entry at its share of the documents, which a short run would not reach."""
    documents = len(texts.tokens)
    model.network.eval()
    reading = model.read(texts[range(0, documents, math.ceil(documents / _SAMPLE))])
    for task, generator in model.generators.items():
        odds = (generator.documents + 1) / (documents - generator.documents + 1)
        generator.entry[-1] = math.log(odds) - model.enter(reading, task).mean()


def _batches(documents: int, settings: Settings, run: Run) -> list[list[int]]:
    size = min(settings.batch_size, max(_SMALLEST_BATCH, documents // _BATCHES_AN_EPOCH))
    each = math.ceil(documents / size)
    orders = (run.random(PHASE, epoch).permutation(documents) for epoch in count())
    batches = (batch.tolist() for order in orders for batch in np.array_split(order, each))
    return list(islice(batches, max(settings.epochs * each, settings.min_steps)))
