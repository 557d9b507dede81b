"""What the meta-learner asks of a base model: a text encoder, a label encoder and their match."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.names import normalised
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.table import Table
from lmtc_assist.models.runtime import Run
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Terms

Arrays = dict[str, NDArray[Any]]
Indexes = NDArray[np.intp]
Texts = Any
"""One row a document, in an array or a sparse matrix: whatever a network's `read` returns."""


class Space:
    """The concepts of one taxonomy, numbered. The numbers are never saved."""

    def __init__(self, taxonomy: Taxonomy, language: str) -> None:
        self.taxonomy = taxonomy
        self.language = language
        self.concepts = list(taxonomy)
        self.numbers = {concept.id: number for number, concept in enumerate(self.concepts)}
        self.offered = np.array([concept.offered for concept in self.concepts])

    def __len__(self) -> int:
        return len(self.concepts)

    def ids(self, numbers: Indexes) -> NDArray[np.str_]:
        return np.array([self.concepts[number].id for number in numbers], np.str_)

    def find(self, ids: NDArray[np.str_]) -> Indexes:
        """Each id's number, or -1 for a concept that this taxonomy lacks."""
        return np.array([self.numbers.get(id_, -1) for id_ in ids.tolist()], np.intp)

    def matrix(self, rows: Sequence[Sequence[str]]) -> sparse.csr_array:
        """Ones, shape (rows, concepts). Unknown ids are left out."""
        found = [[self.numbers[id_] for id_ in row if id_ in self.numbers] for row in rows]
        columns = np.array([number for row in found for number in row], np.int32)
        starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
        ones = np.ones(len(columns), np.float32)
        matrix = sparse.csr_array((ones, columns, starts), (len(rows), len(self)))
        matrix.sum_duplicates()
        return matrix.sign()

    def parents(self) -> sparse.csr_array:
        """Shape (concepts, concepts): each row takes the mean of that concept's parents."""
        return normalised(self.matrix([concept.parents for concept in self.concepts]))


@dataclass(frozen=True)
class Corpus:
    """The training documents. Both matrices have shape (documents, concepts)."""

    documents: Sequence[Document]
    terms: Sequence[Terms]
    accepted: sparse.csr_array
    rejected: sparse.csr_array

    @property
    def counts(self) -> NDArray[np.float32]:
        return self.accepted.sum(axis=0)


class Network(nn.Module):  # Not an ABC, which `higher` cannot patch.
    """A base model for the concepts of `space`. Its parameters do not depend on that space."""

    table: Table | None
    """The parameters with sparse gradients."""

    def __init__(self, settings: Settings, space: Space, arrays: Arrays) -> None:
        """`arrays` is what `fit` found: vocabularies and graphs, with concepts named by id."""
        super().__init__()
        self.settings = settings
        self.space = space
        self.arrays = arrays

    @classmethod
    @abstractmethod
    def fit(cls, settings: Settings, space: Space, corpus: Corpus, run: Run) -> "Network":
        """An untrained network, with vocabularies from the corpus and any pretrained weights."""

    @abstractmethod
    def read(self, documents: Sequence[Document], terms: Sequence[Terms]) -> Texts:
        """The documents as the text encoder takes them."""

    @abstractmethod
    def encode_texts(self, texts: Texts) -> Tensor:
        """The states of the texts: everything that does not depend on the concept."""

    @abstractmethod
    def encode_concepts(self, concepts: Indexes) -> Tensor:
        """Shape (concepts, size), for seen and unseen concepts alike."""

    @abstractmethod
    def match(self, texts: Texts, states: Tensor, vectors: Tensor) -> Tensor:
        """Logits, shape (texts, concepts)."""

    def table_rows(self, texts: Texts, concepts: Indexes) -> list[NDArray[np.integer]]:
        """The rows of `table` that these texts and concepts use."""
        return []

    def forward(self, texts: Texts, concepts: Indexes) -> Tensor:
        return self.match(texts, self.encode_texts(texts), self.encode_concepts(concepts))

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """An array on this network's device, and if it holds floats, in its precision."""
        like = next(self.parameters())
        kind = like.dtype if array.dtype.kind == "f" else None
        return torch.as_tensor(array, dtype=kind, device=like.device)
