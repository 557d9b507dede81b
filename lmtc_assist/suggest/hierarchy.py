"""A taxonomy's shape as arrays over its offered concepts."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.suggest.arrays import cells
from lmtc_assist.systems import system_of
from lmtc_assist.taxonomy import Taxonomy

_UNSPECIFIED = re.compile(r"\b(?:[Uu]nspecified|NOS)\b")
_RESIDUAL = re.compile(r"^Other\b|\belsewhere\b")


class Hierarchy:
    def __init__(self, taxonomy: Taxonomy) -> None:
        offered = len(taxonomy.offered)
        nodes = [*taxonomy.offered, *(c.id for c in taxonomy if not c.offered)]
        self._node = {concept: number for number, concept in enumerate(nodes)}
        edges = [(n, self._node[p]) for n, c in enumerate(nodes) for p in taxonomy[c].parents]
        ends = tuple(np.array(edges, np.int32).reshape(-1, 2).T)
        parents = sparse.csr_array((np.ones(len(edges), bool), ends), shape=(len(nodes),) * 2)
        above = parents[:offered]
        while (further := above + above @ parents).nnz > above.nnz:
            above = further
        self.above = above[:, :offered].astype(np.float32)
        """(concepts, concepts): 1 where the second is an ancestor of the first."""
        self._below = above.T.tocsr()

        first = np.array([self._node[(taxonomy[c].parents or (c,))[0]] for c in nodes], np.intp)
        self.parent = first[:offered]
        self.group = self.parent.copy()
        """The nearest grouping node, or else the top concept, by first parents."""
        while (climbing := (self.group < offered) & (first[self.group] != self.group)).any():
            self.group[climbing] = first[self.group[climbing]]

        labels = [taxonomy[concept].label for concept in taxonomy.offered]
        is_incomplete = system_of(taxonomy).is_incomplete
        self.traits = {
            "ancestors": np.diff(above.indptr),
            "descendants": np.diff(self._below.indptr)[:offered],
            "siblings": np.bincount(self.parent)[self.parent],
            "billable": np.array([not is_incomplete(taxonomy[c]) for c in taxonomy.offered]),
            "unspecified": np.array([bool(_UNSPECIFIED.search(label)) for label in labels]),
            "residual": np.array([bool(_RESIDUAL.search(label)) for label in labels]),
        }

        self.related = links(taxonomy, [(c.id, r) for c in taxonomy for r in c.related])

    def inside(self, branches: Sequence[str]) -> NDArray[np.bool_]:
        """(branches, concepts): whether each concept lies below each of these nodes."""
        inside = np.zeros((len(branches), self._below.shape[1]), bool)
        inside[cells(self._below, np.array([self._node[branch] for branch in branches]))[:2]] = True
        return inside


def links(taxonomy: Taxonomy, pairs: list[tuple[str, str]]) -> sparse.csr_array:
    """(concepts, concepts): 1 for each pair of offered concepts."""
    row = {concept: number for number, concept in enumerate(taxonomy.offered)}
    kept = np.array([(row[a], row[b]) for a, b in pairs if a in row and b in row], np.int32)
    ends = kept.reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(kept), np.float32), tuple(ends)), shape=(len(row),) * 2)
