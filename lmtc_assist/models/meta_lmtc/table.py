"""A large table of vectors, of which each step touches only a few rows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.models.runtime import sparse_rows


def mix(matrix: sparse.csr_array, vectors: Tensor) -> Tensor:
    """`matrix @ vectors`, differentiable to any order in `vectors`."""
    return _Mix.apply(matrix, vectors)


class _Mix(torch.autograd.Function):
    """`embedding_bag` is the fastest sparse product, but has no second derivative of its own."""

    @staticmethod
    def forward(context: Any, matrix: sparse.csr_array, vectors: Tensor) -> Tensor:
        context.matrix = matrix
        device = vectors.device
        return F.embedding_bag(
            torch.as_tensor(matrix.indices, dtype=torch.long, device=device),
            vectors.detach().contiguous(),
            torch.as_tensor(matrix.indptr[:-1], dtype=torch.long, device=device),
            mode="sum",
            per_sample_weights=torch.as_tensor(matrix.data, dtype=vectors.dtype, device=device),
        )

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, mix(context.matrix.T.tocsr(), gradients[0])


class Table(nn.Module):
    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(rows, width))
        self._places: NDArray[np.int32] | None = None

    def forward(self, bags: sparse.csr_array) -> Tensor:
        """Weighted sums of rows: (bags, rows) -> (bags, width)."""
        if self._places is not None:
            shape = (bags.shape[0], len(self.weight))
            bags = sparse.csr_array((bags.data, self._places[bags.indices], bags.indptr), shape)
        return mix(bags, self.weight)

    @contextmanager
    def narrowed(self, rows: Iterable[NDArray[np.integer]]) -> Iterator[None]:
        """Stand in these rows for the table, then add their gradient to it as a sparse one.

        The inner loop copies every parameter, and so would copy the whole table in each episode.
        """
        whole = self.weight
        used = np.zeros(len(whole), bool)
        for some in rows:
            used[some] = True
        index = torch.as_tensor(np.flatnonzero(used), device=whole.device)
        self.weight = part = nn.Parameter(whole.detach().index_select(0, index))
        self._places = np.cumsum(used, dtype=np.int32) - 1
        try:
            yield
        finally:
            self.weight, self._places = whole, None
        if part.grad is not None:
            gradient = sparse_rows(index, part.grad, whole.shape)
            whole.grad = gradient if whole.grad is None else whole.grad + gradient


class RowAdam(torch.optim.Optimizer):
    """Adam for a table's sparse gradient, with no momentum and one second moment a row.

    `SparseAdam` keeps two more tables, and would take most of the bag's time.
    """

    def __init__(self, tables: Iterable[Tensor], beta: float = 0.999) -> None:
        super().__init__(tables, {"lr": 1e-3, "beta": beta})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for table in group["params"]:
            if table.grad is None:
                continue
            gradient = table.grad.coalesce()
            rows, values = gradient.indices()[0], gradient.values()
            state = self.state[table]
            if not state:
                state.update(step=0, squares=table.new_zeros(len(table)))
            state["step"] += 1
            squares = state["squares"].mul_(group["beta"])
            mean_square = values.norm(dim=1).square() / values.shape[1]
            squares[rows] += (1 - group["beta"]) * mean_square
            size = (squares[rows] / (1 - group["beta"] ** state["step"])).sqrt() + 1e-8
            table.index_add_(0, rows, values.mul_((-group["lr"] / size)[:, None]))
