"""The linear signal: an Omikuji label tree over TF-IDF."""

import json
import os
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np
import omikuji  # type: ignore[import-untyped]

from lmtc_assist.text import Indexed, Terms, Tfidf

_VOCABULARY = 200_000
_FLAT_CELLS = 3_000_000
"""Up to this many documents times concepts, every concept is trained against every document."""
_DEPTH = 100
_silencing = threading.Lock()


class LinearTree:
    def __init__(self, tree: omikuji.Model, tfidf: Tfidf, concepts: list[str]) -> None:
        self._tree = tree
        self._tfidf = tfidf
        self.concepts = concepts
        """The ids of the concepts that it has learned, in the order of the tree's numbers."""

    @classmethod
    def train(cls, documents: Sequence[Indexed], threads: int) -> Self | None:
        """None if no document has both a label and a word that another shares."""
        tfidf = Tfidf.fit([d.terms for d in documents], min_documents=2, most=_VOCABULARY)
        vectors = tfidf.transform([d.terms for d in documents])
        # A concept whose documents are all empty has no centroid to be clustered by.
        lengths = np.diff(vectors.indptr)
        usable = [n for n, document in enumerate(documents) if lengths[n] and document.accepted]
        concepts = sorted({concept for n in usable for concept in documents[n].accepted})
        if not concepts:
            return None
        number = {concept: str(n) for n, concept in enumerate(concepts)}
        options = omikuji.Model.default_hyper_param()
        options.n_trees, options.max_depth = 1, 3
        options.cluster_k, options.cluster_balanced = 64, False
        options.linear_c, options.linear_weight_threshold = 1.5, 0.05
        if len(usable) * len(concepts) <= _FLAT_CELLS:
            options.min_branch_size, options.linear_weight_threshold = len(concepts) + 2, 0.01
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "documents.txt")
            with path.open("w", encoding="ascii", newline="\n") as file:
                file.write(f"{len(usable)} {len(tfidf)} {len(concepts)}\n")
                for n in usable:
                    own = slice(vectors.indptr[n], vectors.indptr[n + 1])
                    pairs = np.column_stack([vectors.indices[own], vectors.data[own]])
                    labels = ",".join(number[c] for c in dict.fromkeys(documents[n].accepted))
                    file.write(labels + " %d:%.4g" * len(pairs) % (*pairs.ravel().tolist(),) + "\n")
            with _silenced():
                tree = omikuji.Model.train_on_data(str(path), options, threads)
        tree.init_prediction_thread_pool(1)
        return cls(tree, tfidf, concepts)

    def predict(self, texts: Sequence[Terms]) -> list[dict[str, float]]:
        """Each text's best concepts, with scores in (0, 1]."""
        vectors = self._tfidf.transform(texts)
        found = []
        for start, end in zip(vectors.indptr, vectors.indptr[1:], strict=False):
            columns, weights = vectors.indices[start:end], vectors.data[start:end]
            pairs = list(zip(columns.tolist(), weights.tolist(), strict=True))
            best = self._tree.predict(pairs, top_k=_DEPTH) if pairs else []
            found.append({self.concepts[number]: score for number, score in best})
        return found

    def save(self, folder: Path) -> None:
        """The tree is CBOR, which holds numbers and no code."""
        folder.mkdir(parents=True)
        np.savez(folder / "terms.npz", allow_pickle=False, **self._tfidf.arrays())
        (folder / "concepts.json").write_text(json.dumps(self.concepts), encoding="utf-8")
        try:
            with _silenced():
                self._tree.save(str(folder / "tree"))
        except RuntimeError as error:
            raise OSError(f"The linear model could not be written to {folder}.") from error

    @classmethod
    def load(cls, folder: Path) -> Self:
        with (folder / "terms.npz").open("rb") as file, np.load(file) as arrays:
            tfidf = Tfidf.from_arrays(arrays)
        concepts = json.loads((folder / "concepts.json").read_text(encoding="utf-8"))
        with _silenced():
            tree = omikuji.Model.load(str(folder / "tree"))
        if not tree.n_trees:  # Omikuji takes a missing file for an empty forest.
            raise FileNotFoundError(folder / "tree")
        tree.init_prediction_thread_pool(1)
        return cls(tree, tfidf, concepts)


@contextmanager
def _silenced() -> Iterator[None]:
    """Omikuji logs to standard output, where results go, and has no switch for that."""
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
