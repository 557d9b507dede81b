"""A taxonomy's shape as arrays over its offered concepts."""

import re
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.cache import Tables
from lmtc_assist.suggest.arrays import cells
from lmtc_assist.systems import system_of
from lmtc_assist.taxonomy import Taxonomy

_UNSPECIFIED = re.compile(r"\b(?:[Uu]nspecified|NOS)\b")
_RESIDUAL = re.compile(r"^Other\b|\belsewhere\b")
_TRAITS = ("ancestors", "descendants", "siblings", "billable", "unspecified", "residual")


class Hierarchy:
    def __init__(self, taxonomy: Taxonomy) -> None:
        tables, self._taxonomy = taxonomy.cache.tables("shape", partial(_build, taxonomy)), taxonomy
        self.above: sparse.csr_array = tables["above"]
        """(concepts, concepts): 1 where the second is an ancestor of the first."""
        self._below: sparse.csr_array = tables["below"]
        self.related: sparse.csr_array = tables["related"]
        self.parent: NDArray[np.intp] = tables["parent"]
        self.group: NDArray[np.intp] = tables["group"]
        """The nearest grouping node, or else the top concept, by first parents."""
        self.traits: dict[str, NDArray] = {name: tables[name] for name in _TRAITS}

    def inside(self, branches: Sequence[str]) -> NDArray[np.bool_]:
        """(branches, concepts): whether each concept lies below each of these nodes."""
        inside = np.zeros((len(branches), self._below.shape[1]), bool)
        inside[cells(self._below, np.array([self._node[branch] for branch in branches]))[:2]] = True
        return inside

    @cached_property
    def _node(self) -> dict[str, int]:
        return _numbered(self._taxonomy)


def _numbered(taxonomy: Taxonomy) -> dict[str, int]:
    """Every node, the offered concepts first."""
    nodes = [*taxonomy.offered, *(c.id for c in taxonomy if not c.offered)]
    return {concept: number for number, concept in enumerate(nodes)}


def _build(taxonomy: Taxonomy) -> Tables:
    offered, node = len(taxonomy.offered), _numbered(taxonomy)
    edges = [(n, node[p]) for c, n in node.items() for p in taxonomy[c].parents]
    ends = tuple(np.array(edges, np.int32).reshape(-1, 2).T)
    parents = sparse.csr_array((np.ones(len(edges), bool), ends), shape=(len(node),) * 2)
    above = parents[:offered]
    while (further := above + above @ parents).nnz > above.nnz:
        above = further
    below = above.T.tocsr()

    first = np.array([node[(taxonomy[c].parents or (c,))[0]] for c in node], np.intp)
    parent, group = first[:offered], first[:offered].copy()
    while (climbing := (group < offered) & (first[group] != group)).any():
        group[climbing] = first[group[climbing]]

    labels = [taxonomy[concept].label for concept in taxonomy.offered]
    is_incomplete = system_of(taxonomy).is_incomplete
    return {
        "above": above[:, :offered].astype(np.float32),
        "below": below,
        "related": links(taxonomy, [(c.id, r) for c in taxonomy for r in c.related]),
        "parent": parent,
        "group": group,
        "ancestors": np.diff(above.indptr),
        "descendants": np.diff(below.indptr)[:offered],
        "siblings": np.bincount(parent)[parent],
        "billable": np.array([not is_incomplete(taxonomy[c]) for c in taxonomy.offered]),
        "unspecified": np.array([bool(_UNSPECIFIED.search(label)) for label in labels]),
        "residual": np.array([bool(_RESIDUAL.search(label)) for label in labels]),
    }


def links(taxonomy: Taxonomy, pairs: list[tuple[str, str]]) -> sparse.csr_array:
    """(concepts, concepts): 1 for each pair of offered concepts."""
    row = taxonomy.rows
    kept = np.array([(row[a], row[b]) for a, b in pairs if a in row and b in row], np.int32)
    ends = kept.reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(kept), np.float32), tuple(ends)), shape=(len(row),) * 2)
