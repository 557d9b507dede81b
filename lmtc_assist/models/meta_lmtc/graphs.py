"""The label encoders of ZAGRU, ZAGGRU and AGRU-KAMG, and the graphs that they read."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn

from lmtc_assist.models.meta_lmtc.names import normalised, selection, strongest
from lmtc_assist.models.meta_lmtc.network import Indexes
from lmtc_assist.models.meta_lmtc.table import mix

_ROWS_AT_ONCE = 1_000


class Convolutions(nn.Module):
    """Two layers, each relu(W v + b + a W_r (mean of v's neighbours) for each relation r).

    With no relation this is ZAGRU's two-layer perceptron.
    """

    def __init__(self, width: int, relations: Sequence[sparse.csr_array]) -> None:
        super().__init__()
        self.relations = relations
        self.first = nn.Linear(width * (1 + len(relations)), width)
        self.second = nn.Linear(width * (1 + len(relations)), width)

    def forward(self, names: NDArray[np.float32], concepts: Indexes) -> Tensor:
        """Shape (concepts, width). Only their neighbourhood is computed, never the whole graph."""
        edges = [relation[concepts] for relation in self.relations]
        near = np.unique(np.concatenate([concepts, *(some.indices for some in edges)]))
        inputs = np.hstack([names[near], *(relation[near] @ names for relation in self.relations)])
        hidden = self.first(torch.from_numpy(inputs).to(self.first.weight)).relu()
        hidden = hidden.to(self.second.weight.dtype)  # Sparse sums stay out of mixed precision.
        own = selection(np.searchsorted(near, concepts), len(near))
        means = [mix(rows, hidden) for rows in (own, *(some[:, near] for some in edges))]
        return self.second(torch.cat(means, dim=1)).relu()


def similarity_graph(names: NDArray[np.float32], seen: Indexes, most: int) -> sparse.csr_array:
    """Each concept's `most` nearest seen concepts, by the cosine of their name vectors."""
    unit = names / np.linalg.norm(names, axis=1, keepdims=True).clip(min=1e-9)
    targets, place = unit[seen].T, selection(seen, len(names))
    parts = []
    for start in range(0, len(names), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cosines = unit[rows] @ targets
        cosines[place[:, rows].T.nonzero()] = 0
        parts.append(strongest(cosines, most))
    return normalised(sparse.vstack(parts, format="csr") @ place)


def cooccurrence_graph(accepted: sparse.csr_array, most: int) -> sparse.csr_array:
    """For each column, the `most` others that share the most documents with it, by that count."""
    counts = (accepted.T @ accepted).tocsr()
    counts.setdiag(0)
    starts = range(0, counts.shape[0], _ROWS_AT_ONCE)
    parts = [strongest(counts[i : i + _ROWS_AT_ONCE].toarray(), most) for i in starts]
    return sparse.vstack(parts, format="csr")
