"""The base model for a CPU: texts and concepts are both weighted sums of rows of one table."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.names import normalised, selection, word_matrix
from lmtc_assist.models.meta_lmtc.network import Arrays, Corpus, Indexes, Network, Space, Texts
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.table import Table
from lmtc_assist.models.runtime import Run
from lmtc_assist.text import Terms, Tfidf, stemmer
from lmtc_assist.text.features import FEWEST_TEXTS
from lmtc_assist.text.words import term_id

_LEVELS = 6
_PARENT_SHARE = 0.4
_WORDS_SHARE = 0.3
"""The weights of a concept's parents and of its label's words, where its own row has 1."""


class Bag(Network):
    """A text is its TF-IDF terms. A concept is itself, its ancestors and its label's words.

    The table's rows are the terms of texts, then the `words` of labels, then the `nodes`: the
    concepts that training reaches. An unseen concept is made of the rows that it shares with them.
    """

    table: Table

    def __init__(self, settings: Settings, space: Space, arrays: Arrays) -> None:
        super().__init__(settings, space, arrays)
        self.tfidf = Tfidf.from_arrays(arrays)
        terms = sparse.csr_array((len(space), len(self.tfidf)), dtype=np.float32)
        self.bags = sparse.hstack([terms, self._label_words(), self._lineage()], format="csr")
        self.table = Table(self.bags.shape[1], settings.width)
        self.shift = nn.Parameter(torch.zeros(settings.width))

    def _label_words(self) -> sparse.csr_array:
        matrix, ids = _stems(self.space, np.arange(len(self.space)))
        words = self.arrays["words"]
        rows = np.where(np.isin(ids, words), np.searchsorted(words, ids), -1)
        return _WORDS_SHARE * normalised(matrix, 2) @ selection(rows, len(words))

    def _lineage(self) -> sparse.csr_array:
        parents = _PARENT_SHARE * self.space.parents()
        lineage = level = selection(
            self.space.find(self.arrays["nodes"]), len(self.space)
        ).T.tocsr()
        for _ in range(_LEVELS):
            level = parents @ level
            lineage = lineage + level
        return lineage

    @classmethod
    def fit(cls, settings: Settings, space: Space, corpus: Corpus, run: Run) -> "Bag":
        tfidf = Tfidf.fit(corpus.terms, FEWEST_TEXTS, settings.vocabulary)
        parents = space.parents()
        reached = corpus.counts + corpus.rejected.sum(axis=0)
        words = np.unique(_stems(space, np.flatnonzero(reached))[1])
        for _ in range(_LEVELS):
            reached = reached + (reached > 0) @ parents
        nodes = space.ids(np.flatnonzero(reached))
        network = cls(settings, space, tfidf.arrays() | {"words": words, "nodes": nodes})
        nn.init.normal_(network.table.weight, std=0.1 * settings.width**-0.5)
        return network

    def read(self, documents: Sequence[Document], terms: Sequence[Terms]) -> Texts:
        texts = self.tfidf.transform(terms, title_share=0.4)
        texts.resize(len(terms), self.bags.shape[1])
        return texts

    def encode_texts(self, texts: Texts) -> Tensor:
        if self.training and self.settings.embedding_dropout:
            kept = F.dropout(torch.from_numpy(texts.data), self.settings.embedding_dropout)
            texts = sparse.csr_array((kept.numpy(), texts.indices, texts.indptr), texts.shape)
        states = (self.table(texts) + self.shift).tanh()
        return F.dropout(states, self.settings.dropout, self.training)

    def encode_concepts(self, concepts: Indexes) -> Tensor:
        return self.table(self.bags[concepts])

    def match(self, texts: Texts, states: Tensor, vectors: Tensor) -> Tensor:
        return states @ vectors.T

    def table_rows(self, texts: Texts, concepts: Indexes) -> list[NDArray[np.integer]]:
        return [texts.indices, self.bags[concepts].indices]


def _stems(space: Space, concepts: Indexes) -> tuple[sparse.csr_array, NDArray[np.uint32]]:
    """Which stems the label of each concept holds, and the hashes of those stems."""
    labels = [space.concepts[number].label for number in concepts.tolist()]
    matrix, stems = word_matrix(labels, stemmer(space.language).stems)
    return matrix, np.array([term_id(stem) for stem in stems], np.uint32)
