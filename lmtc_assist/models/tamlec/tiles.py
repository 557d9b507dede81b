"""Run the same layer of many generators at once, each on its own rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.models.tamlec.layers import bucket

TILE_COST = 32
"""Copying a generator's weights for one more tile costs about as much as this many rows."""


class Tiles:
    """Rows grouped by task, and cut into tiles of one size that each belong to one task.

    Tasks differ widely in their number of rows, so padding all to the largest would multiply the
    work. A large task takes several tiles instead. Nothing may read the rows that pad a tile.
    """

    def __init__(self, counts: NDArray[np.intp], device: torch.device) -> None:
        """`counts` (tasks,) has each task's number of rows, which is at least one."""
        sizes = {bucket(int(counts.max() / 1.25**n) + 1) for n in range(20)}
        self.size = min(
            sorted(sizes), key=lambda size: np.ceil(counts / size).sum() * (size + TILE_COST)
        )
        tiles = -(-counts // self.size)
        self.owners = np.arange(len(counts)).repeat(tiles)
        """The task of each tile."""
        padding = tiles * self.size - counts
        self.places = np.arange(counts.sum()) + (padding.cumsum() - padding).repeat(counts)
        """Where each row is among the padded ones."""
        self._all = torch.arange(len(self.owners), device=device)
        self._starts = torch.as_tensor(tiles.cumsum() - tiles, device=device)

    def __len__(self) -> int:
        return len(self.owners) * self.size

    def spread(self, values: NDArray[np.intp]) -> NDArray[np.intp]:
        """(rows,) to (padded rows,), with zero on padding."""
        padded = np.zeros(len(self), np.intp)
        padded[self.places] = values
        return padded

    def sum_by_task(self, values: Tensor) -> Tensor:
        """(tiles, width) to (tasks, width)."""
        return F.embedding_bag(self._all, values, self._starts, mode="sum")


class TiledLayers:
    """Some layers of every task: linear ones, layer norms, and sequences of them with ReLU.

    The weights stay the tasks' own, and are copied for each tile at each step. So a task with no
    row in a batch gets no gradient, and AdamW leaves it alone.
    """

    def __init__(self, tiles: Tiles, layers: Sequence[Sequence[nn.Module]]) -> None:
        """`layers` has the same kinds of layers for each task. Every one must then be run."""
        self._tiles = tiles
        by_task = [[p for layer in own for p in layer.parameters()] for own in layers]
        self._weights: dict[Tensor, Tensor] = {
            kind[0]: _Matrices.apply(tiles, *kind)
            for kind in zip(*by_task, strict=True)
            if kind[0].ndim == 2
        }
        vectors = [p for own in by_task for p in own if p.ndim == 1]
        first = vectors[: len(vectors) // len(layers)]
        joined = _Vectors.apply(tiles, len(first), *vectors)[:, None]
        self._weights.update(zip(first, joined.split([len(p) for p in first], dim=2), strict=True))

    def __call__(self, layer: Any, rows: Tensor) -> Tensor:
        """Run each task's equal of the first task's `layer`. Shape (padded rows, ..., width)."""
        if isinstance(layer, nn.Sequential):
            for part in layer:
                rows = self(part, rows)
            return rows
        if isinstance(layer, nn.ReLU):
            return layer(rows)
        weight, bias = self._weights[layer.weight], self._weights[layer.bias]
        tiled = rows.reshape(len(self._tiles.owners), -1, rows.shape[-1])
        if isinstance(layer, nn.LayerNorm):
            tiled = F.layer_norm(tiled, layer.normalized_shape, eps=layer.eps) * weight + bias
        else:
            tiled = _Linear.apply(tiled, weight, bias)
        return tiled.view(*rows.shape[:-1], -1)


class _Matrices(torch.autograd.Function):
    """A matrix a task, stacked by tile. Autograd alone would sum gradients a tile at a time."""

    @staticmethod
    def forward(context: Any, tiles: Tiles, *matrices: Tensor) -> Tensor:
        context.tiles = tiles
        return torch.stack([matrices[task] for task in tiles.owners.tolist()])

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        [gradient] = gradients
        summed = context.tiles.sum_by_task(gradient.flatten(1))
        return None, *summed.unflatten(1, gradient.shape[1:]).unbind()


class _Vectors(torch.autograd.Function):
    """`each` vectors a task, joined into one row for each of its tiles."""

    @staticmethod
    def forward(context: Any, tiles: Tiles, each: int, *vectors: Tensor) -> Tensor:
        context.tiles, context.sizes = tiles, [len(vector) for vector in vectors]
        rows = (vectors[task * each : (task + 1) * each] for task in tiles.owners.tolist())
        return torch.cat([vector for row in rows for vector in row]).view(len(tiles.owners), -1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *context.tiles.sum_by_task(gradients[0]).flatten().split(context.sizes)


class _Linear(torch.autograd.Function):
    """A linear layer a tile. With `baddbmm` alone, a weight's gradient would come transposed."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(rows, weight)
        return torch.baddbmm(bias, rows, weight.mT)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        [gradient] = gradients
        # Mixed precision does not reach a backward pass by itself.
        rows, weight = (saved.to(gradient.dtype) for saved in context.saved_tensors)
        return gradient.bmm(weight), gradient.mT.bmm(rows), gradient.sum(1, keepdim=True)
