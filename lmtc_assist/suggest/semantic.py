"""The semantic signal: sentence embeddings of a document's passages and of concepts' labels."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import sentences

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

FEATURES = ("semantic", "semantic_opening", "semantic_whole")
"""The cosine with the closest passage, with the first, and with the mean of all."""

_PASSAGE = 300
_BATCH = 32
_MOST_TOKENS = 96


class Semantic:
    """Raises ModelUnavailableError if the encoder is neither at hand nor to be downloaded."""

    def __init__(
        self,
        encoder: str,
        characters: int,
        concepts: list[str],
        vectors: NDArray[np.floating],
        taxonomy: Taxonomy,
    ) -> None:
        from lmtc_assist.models.vectors import load_transformer

        self._about = {"encoder": encoder, "characters": characters, "concepts": concepts}
        self._characters = characters
        self._tokenizer, self._model = load_transformer(encoder)
        self._lock = threading.Lock()  # A fast tokenizer refuses two callers at once.
        self._vectors = vectors.astype(np.float16).astype(np.float32)  # As they will be saved.
        number = {concept: n for n, concept in enumerate(concepts)}
        self.columns = np.array(
            [
                next((number[a] for a in reversed(taxonomy.path(c)) if a in number), -1)
                for c in taxonomy.offered
            ],
            np.intp,
        )
        """For each offered concept, its column of `compare`, or its nearest ancestor's."""

    @classmethod
    def build(
        cls, taxonomy: Taxonomy, encoder: str, names: int, characters: int, run: "Run"
    ) -> Self:
        """Embed labels, broadest first, up to `names` characters in all.

        The choice ignores which concepts are in use, or having a vector would betray a label.
        """
        from lmtc_assist.models.vectors import embed_texts

        concepts = sorted(taxonomy.offered, key=lambda c: (len(taxonomy.path(c)), c))
        labels = [taxonomy[concept].label for concept in concepts]
        room = max(1, int(np.searchsorted(np.cumsum(list(map(len, labels))), names, "right")))
        vectors = embed_texts(labels[:room], encoder, run)
        return cls(encoder, characters, concepts[:room], vectors, taxonomy)

    def compare(self, documents: Sequence[Document]) -> list[NDArray[np.float32]]:
        """For each document, shape (FEATURES, embedded concepts + 1). The last column is NaN."""
        passages = [self._passages(document) for document in documents]
        embedded = self._embed([passage for own in passages for passage in own])
        found = []
        for own in np.split(embedded, np.cumsum(list(map(len, passages))))[:-1]:
            cosines = own @ self._vectors.T
            whole = cosines.sum(axis=0) / max(float(np.linalg.norm(own.sum(axis=0))), 1e-9)
            table = np.stack([cosines.max(axis=0), cosines[0], whole])
            found.append(np.pad(table, [(0, 0), (0, 1)], constant_values=np.nan))
        return found

    def _passages(self, document: Document) -> list[str]:
        """The title and the opening sentences, as far as the characters reach."""
        title = document.title.strip()[: max(_PASSAGE, self._characters)]
        text = document.text[: max(0, self._characters - len(title))]
        body = [text[start:end][:_PASSAGE] for start, end in sentences(text)]
        return list(filter(None, [title, *body])) or [""]

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import torch

        vectors = torch.zeros(len(texts), self._vectors.shape[1])
        order = np.argsort(list(map(len, texts)), kind="stable").tolist()
        for rows in (order[start : start + _BATCH] for start in range(0, len(order), _BATCH)):
            with self._lock, torch.no_grad():
                options = {"padding": True, "truncation": True, "max_length": _MOST_TOKENS}
                batch = self._tokenizer([texts[n] for n in rows], return_tensors="pt", **options)
                states = self._model(**batch).last_hidden_state
                vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(vectors, dim=1).numpy()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        np.save(folder / "vectors.npy", self._vectors.astype(np.float16), allow_pickle=False)
        (folder / "about.json").write_text(json.dumps(self._about), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, taxonomy: Taxonomy) -> Self:
        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        return cls(vectors=np.load(folder / "vectors.npy"), taxonomy=taxonomy, **about)
