"""The scores of `Predictor.enter` and `Predictor.step` for training: all tasks at once.

The number of operations does not grow with the number of tasks. Ranking does not use this, since
here the rounding of one task's scores depends on the others.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.models.tamlec.layers import Encoded, Prefixes, bucket
from lmtc_assist.models.tamlec.network import Generator
from lmtc_assist.models.tamlec.predictor import (
    ENTRY_PRIOR,
    IMPOSSIBLE,
    Forest,
    Predictor,
    Query,
    Reading,
    Steps,
)
from lmtc_assist.models.tamlec.tiles import TiledLayers, Tiles


def enter_all(predictor: Predictor, reading: Reading, tasks: Sequence[str]) -> Tensor:
    """The log-odds of entering tasks that have generators, shape (documents, tasks)."""
    generators = [predictor.generators[task] for task in tasks]
    frozen = reading.matches[[predictor.space.step(task) for task in tasks]] + ENTRY_PRIOR
    for odds, generator in zip(frozen, generators, strict=True):
        if (likeness := predictor.likeness(reading, generator)) is not None:
            odds += predictor.settings.example_weight * likeness.max(axis=0)
    entries = torch.stack([generator.entry for generator in generators])
    vectors, biases = entries.split(entries.shape[1] - 1, dim=1)
    return predictor.tensor(frozen.T) + F.linear(reading.encoded.summary, vectors) + biases.T


def step_all(predictor: Predictor, reading: Reading, queries: Sequence[Query]) -> Steps:
    """Score the options after each prefix. Each must have some, and its task a generator."""
    settings, tensor = predictor.settings, predictor.tensor
    options, forest = predictor.options(queries), Forest(queries)
    shared, concepts, names = predictor.decode(reading, forest, options, training=True)
    rows = _Rows(predictor, forest, queries)
    generators, tiles = rows.generators, rows.tiles

    first = generators[0]
    layers = TiledLayers(tiles, [_row_layers(g, settings.calibrate) for g in generators])
    states = shared.index_select(0, tensor(tiles.spread(rows.kept)))
    if first.block is not None:
        states = first.block(states, _TaskPrefixes(rows, layers, reading.encoded))
    states = layers(first.norm, states)
    asked = tensor(tiles.places[rows.asked])
    query = layers(first.query, states).index_select(0, asked)
    if settings.shortcut:
        summaries = reading.encoded.summary.index_select(0, tensor(rows.documents[rows.asked]))
        query = summaries.add(query, alpha=settings.label_width**-0.5)

    frozen = reading.matches[options, rows.documents[rows.asked, None]]
    for number, generator in enumerate(generators):
        if (likeness := predictor.likeness(reading, generator)) is not None:
            own = rows.tasks[rows.asked] == number
            table_rows = predictor.rows[generator.root][options[own]]
            alike = likeness[table_rows, rows.documents[rows.asked[own], None]]
            frozen[own] += settings.example_weight * alike
    logits = tensor(frozen) + _match(predictor, rows, query, options, concepts, names)
    if settings.calibrate:
        tuned = layers(first.calibration, states)
        calibration = tuned.index_select(0, asked).float()
    else:
        calibration = logits.new_zeros(len(queries), 2)
    return Steps(options, logits.masked_fill(tensor(options < 0), IMPOSSIBLE), calibration)


def _row_layers(generator: Generator, calibrate: bool) -> list[nn.Module]:
    """The layers that run on prefixes. A block's `memory` runs on documents."""
    layers: list[nn.Module] = [generator.norm, generator.query]
    if (block := generator.block) is not None:
        layers += [layer for layer in block.children() if layer is not block.memory]
    return [*layers, generator.calibration] if calibrate else layers


class _Rows:
    """One row for each prefix that each generator sees, sorted by task and then by document."""

    def __init__(self, predictor: Predictor, forest: Forest, queries: Sequence[Query]) -> None:
        roots, task_of = np.unique([query.task for query in queries], return_inverse=True)
        self.generators: list[Generator] = [predictor.generators[root] for root in roots.tolist()]
        self.asked = np.empty(len(queries), np.intp)
        """The row of each query."""
        kept, lineages, start = [], [], 0
        for number, generator in enumerate(self.generators):
            asked = forest.asked[task_of == number]
            own, lineage = forest.within(asked, predictor.space.tasks[generator.root].concepts)
            self.asked[task_of == number] = start + own.searchsorted(asked)
            kept.append(own)
            lineages.append(start + lineage)
            start += len(own)
        counts = np.array([len(own) for own in kept])
        self.kept = np.concatenate(kept)
        """Each row's place in the forest."""
        self.lineage = np.concatenate(lineages)
        self.documents = forest.documents[self.kept]
        self.tasks = np.arange(len(counts)).repeat(counts)
        self.tiles = Tiles(counts, predictor.device)


class _TaskPrefixes(Prefixes):
    """Makes one generator's block run those of all. It attends within a task and a document."""

    def __init__(self, rows: _Rows, layers: TiledLayers, encoded: Encoded) -> None:
        device = encoded.memory.device
        pairs = rows.tasks * len(encoded.memory) + rows.documents
        _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
        slot = np.arange(len(pair)) - first[pair]
        self._shape = count, slots = bucket(len(first)), bucket(int(slot.max()) + 1)
        sees = np.tile(np.eye(slots, dtype=bool), (count, 1, 1))
        sees[pair[:, None], slot[:, None], slot[rows.lineage]] = True
        self.sees = torch.as_tensor(sees, device=device)
        sources = np.zeros(count * slots, np.intp)
        sources[pair * slots + slot] = rows.tiles.places
        self._sources = torch.as_tensor(sources, device=device)
        self._places = torch.as_tensor(rows.tiles.spread(pair * slots + slot), device=device)

        tiles = Tiles(np.bincount(rows.tasks[first]), device)
        documents = torch.as_tensor(tiles.spread(rows.documents[first]), device=device)
        self._pairs = torch.as_tensor(np.resize(tiles.places, count), device=device)
        self.memory = encoded.memory.index_select(0, documents)
        self.present = encoded.present[documents[self._pairs]][:, None]
        memories = [[g.block.memory] for g in rows.generators if g.block is not None]
        self._layers, self._memory_layers = layers, TiledLayers(tiles, memories)

    def pad(self, rows: Tensor) -> Tensor:
        # An empty slot holds some row, which no other sees.
        return rows.index_select(0, self._sources).unflatten(0, self._shape)

    def apply(self, layer: nn.Module, rows: Tensor) -> Tensor:
        return self._layers(layer, rows)

    def project_memory(self, layer: nn.Module) -> Tensor:
        return self._memory_layers(layer, self.memory).index_select(0, self._pairs)


def _match(
    predictor: Predictor,
    rows: _Rows,
    query: Tensor,
    options: NDArray[np.intp],
    concepts: NDArray[np.intp],
    names: Tensor,
) -> Tensor:
    """The product in `Generator.logits`, shape (queries, most options), with zero on padding.

    `query` has a row for each query, and `names` for each of the sorted `concepts`.
    """
    tensor, span = predictor.tensor, 2 * len(predictor.space.ids)
    real = options >= 0
    keys = rows.tasks[rows.asked, None] * span + options
    distinct, chosen = np.unique(keys[real], return_inverse=True)
    task, option = np.divmod(distinct, span)
    free_rows, start = np.zeros(len(distinct), np.intp), 0
    for number, generator in enumerate(rows.generators):
        own = predictor.rows[generator.root][option[task == number]]
        free_rows[task == number] = np.where(own > 0, start + own, 0)
        start += len(generator.free)
    free = torch.cat([generator.free for generator in rows.generators])
    vectors = F.embedding(tensor(free_rows), free, padding_idx=0)
    named = names.index_select(0, tensor(concepts.searchsorted(option // 2)))
    vectors = vectors + F.pad(named, (0, 1))
    query = F.pad(query.float(), (0, 1), value=1)  # The last number of a vector is its bias.
    counts = real.sum(axis=1)
    scores = _Products.apply(query, vectors, tensor(chosen), tensor(counts.cumsum() - counts))
    padded = scores.new_zeros(real.size).index_copy(0, tensor(np.flatnonzero(real)), scores)
    return padded.view(real.shape)


class _Products(torch.autograd.Function):
    """Each query's dot products with a few chosen vectors, without copying a vector for each.

    `chosen` lists the vectors of one query after another, and `starts` where each query's begin.
    The products are the derivative of an embedding bag in its weights.
    """

    @staticmethod
    def forward(
        context: Any, queries: Tensor, vectors: Tensor, chosen: Tensor, starts: Tensor
    ) -> Tensor:
        context.save_for_backward(queries, vectors, chosen, starts)
        weights = queries.new_zeros(len(chosen), requires_grad=True)
        with torch.enable_grad():
            sums = F.embedding_bag(
                chosen, vectors.detach(), starts, mode="sum", per_sample_weights=weights
            )
        return torch.autograd.grad(sums, weights, queries)[0]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        queries, vectors, chosen, starts = context.saved_tensors
        vectors, weights = vectors.detach().requires_grad_(), gradients[0]
        with torch.enable_grad():
            sums = F.embedding_bag(chosen, vectors, starts, mode="sum", per_sample_weights=weights)
        return sums.detach(), torch.autograd.grad(sums, vectors, queries)[0], None, None
