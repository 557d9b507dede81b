"""Train a label tree with Omikuji, and take its classifiers out as arrays."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cbor2
import numpy as np
import omikuji  # type: ignore[import-untyped]
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.scratch import ScratchFolder

_silencing = threading.Lock()
"""Else a second thread would put back the silence that it found."""
_FLAT_CELLS = 3_000_000
"""Up to this many documents times concepts, every concept is trained against every document."""
_LIGHT, _LIGHT_SHARE = 0.03, 0.7
"""A light term has less than this weight, and less than this share of its text's typical one."""


def fit(
    vectors: sparse.csr_array, labels: Sequence[Sequence[int]], concepts: int, threads: int
) -> omikuji.Model:
    options = omikuji.Model.default_hyper_param()
    options.n_trees, options.max_depth = 1, 3
    options.cluster_k, options.cluster_balanced = 64, False
    options.linear_c, options.linear_weight_threshold = 1.5, 0.05
    if len(labels) * concepts <= _FLAT_CELLS:
        options.min_branch_size, options.linear_weight_threshold = concepts + 2, 0.01
        options.linear_eps = 0.6  # It halves the time, and costs next to no accuracy.
    else:
        vectors = _without_light_terms(vectors)
    with ScratchFolder() as folder:
        path = folder / "documents.txt"
        with path.open("w", encoding="ascii", newline="\n") as file:
            file.write(f"{len(labels)} {vectors.shape[1]} {concepts}\n")
            for n, numbers in enumerate(labels):
                own = slice(vectors.indptr[n], vectors.indptr[n + 1])
                pairs = np.column_stack([vectors.indices[own], vectors.data[own]])
                terms = " %d:%.4g" * len(pairs) % (*pairs.ravel().tolist(),)
                file.write(",".join(map(str, numbers)) + terms + "\n")
        with _silenced():
            return omikuji.Model.train_on_data(str(path), options, threads)


def _without_light_terms(vectors: sparse.csr_array) -> sparse.csr_array:
    """They are half of an act's terms, and half of the training, but change no accuracy."""
    lengths = np.diff(vectors.indptr)
    least = np.minimum(_LIGHT, _LIGHT_SHARE / np.sqrt(lengths.clip(min=1)), dtype=np.float32)
    heavy = vectors.copy()
    heavy.data[heavy.data < least.repeat(lengths)] = 0
    heavy.eliminate_zeros()
    return heavy


def classifiers(tree: omikuji.Model, concepts: int) -> tuple[sparse.csr_array, NDArray[np.int32]]:
    """The weights, (terms and a bias, classifiers), and each concept's classifiers from the root.

    The routes are (concepts, depth), padded with -1.
    """
    with ScratchFolder() as folder:
        try:
            with _silenced():
                tree.save(str(folder))
        except RuntimeError as error:
            raise OSError(f"The linear model could not be written to {folder}.") from error
        with (folder / "tree0.cbor").open("rb") as file:
            waiting: list[tuple[Any, tuple[int, ...]]] = [(cbor2.load(file), ())]
    blocks, first = [], 0
    routes: dict[int, tuple[int, ...]] = {}
    while waiting:
        node, above = waiting.pop()
        ((kind, parts),) = node.items()
        blocks.append(_matrix(parts["weights"]))
        below = [(*above, first + n) for n in range(blocks[-1].shape[1])]
        first += len(below)
        if kind == "Leaf":
            routes.update(zip(parts["labels"], below, strict=True))
        else:
            waiting.extend(zip(parts["children"], below, strict=True))
    padded = np.full((concepts, max(map(len, routes.values()))), -1, np.int32)
    for concept, route in routes.items():
        padded[concept, : len(route)] = route
    return sparse.hstack(blocks, format="csr", dtype=np.float32), padded


def _matrix(weights: dict[str, Any]) -> sparse.coo_array:
    if dense := weights.get("Dense"):
        return sparse.coo_array(np.array(dense["data"], np.float32).reshape(dense["dim"]))
    held = weights["Sparse"]
    rows = np.repeat(np.array(held["outer_inds"], np.int32), np.diff(held["indptr"]))
    cells = np.array(held["data"], np.float32), (rows, np.array(held["inner_inds"], np.int32))
    return sparse.coo_array(cells, shape=(held["outer_dim"], held["inner_dim"]))


@contextmanager
def _silenced() -> Iterator[None]:
    """Omikuji logs to standard output, where results go, and has no switch for that.

    This silences the whole process, so the server must never train a tree itself.
    """
    with _silencing, Path(os.devnull).open("wb") as nowhere:
        sys.stdout.flush()
        sys.stderr.flush()
        kept = {stream: os.dup(stream) for stream in (1, 2)}
        try:
            for stream in kept:
                os.dup2(nowhere.fileno(), stream)
            yield
        finally:
            for stream, copy in kept.items():
                os.dup2(copy, stream)
                os.close(copy)
