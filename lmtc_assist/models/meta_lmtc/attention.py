"""Label-wise attention, and the three base models that put it on a bidirectional GRU."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.graphs import Convolutions, cooccurrence_graph, similarity_graph
from lmtc_assist.models.meta_lmtc.names import normalised, selection, word_matrix
from lmtc_assist.models.meta_lmtc.network import Arrays, Corpus, Indexes, Network, Space, Texts
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.table import Table
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.vectors import word_vectors
from lmtc_assist.text import Terms, analyze
from lmtc_assist.text.features import FEWEST_TEXTS
from lmtc_assist.text.words import term_id, words_of

PADDING = -1


def padded(rows: Sequence[Sequence[int]]) -> NDArray[np.int32]:
    tokens = np.full((len(rows), max(map(len, rows))), PADDING, np.int32)
    for padded_row, row in zip(tokens, rows, strict=True):
        padded_row[: len(row)] = row
    return tokens


def trimmed(tokens: NDArray[np.int32]) -> NDArray[np.int32]:
    """Without the padding that all the rows share."""
    return tokens[:, : (tokens != PADDING).sum(axis=1).max()]


class LabelAttention(nn.Module):
    """Each concept pools its own document vector d, and scores it as relu(W'd + b')·[u; g].

    The pooling weights are a softmax over the tokens of tanh(Wh + b)·u.
    """

    def __init__(self, state_size: int, name_size: int, concept_size: int, dropout: float) -> None:
        super().__init__()
        self.sizes = [state_size, name_size]
        self.key = nn.Linear(state_size, name_size)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(state_size, concept_size)

    @torch.no_grad()
    def start_as_identity(self, scale: float) -> None:
        """For states and concepts that already lie in one space."""
        for layer in (self.key, self.output):
            nn.init.eye_(layer.weight).mul_(scale)
            nn.init.zeros_(layer.bias)

    def with_keys(self, states: Tensor) -> Tensor:
        """Each token's state h beside its key, which is the same for every concept."""
        return torch.cat([states, self.key(states).tanh()], dim=2)

    def forward(self, tokens: NDArray[np.int32], keyed: Tensor, vectors: Tensor) -> Tensor:
        """(texts, tokens, size) and (concepts, [u; g]) -> (texts, concepts)."""
        states, keys = keyed.split(self.sizes, dim=2)
        padding = torch.as_tensor(trimmed(tokens) == PADDING, device=keyed.device)
        energies = vectors[:, : self.sizes[1]] @ keys.mT
        pooled = energies.masked_fill(padding[:, None], -torch.inf).softmax(dim=2) @ states
        return (self.output(self.dropout(pooled)).relu() * vectors).sum(dim=2)


def _words(name: str) -> list[str]:
    return words_of(name.lower())


class Gru(Network):
    """ZAGRU, ZAGGRU and AGRU-KAMG, which differ in how they make g from the name vectors u.

    A name vector is the mean of its words' vectors as they were before training. The vocabulary
    is saved as hashes, and the table's last row stands for every other word.
    """

    table: Table

    def __init__(self, settings: Settings, space: Space, arrays: Arrays) -> None:
        super().__init__(settings, space, arrays)
        width = settings.width
        self.rows = {id_: row for row, id_ in enumerate(arrays["words"].tolist())}
        self.table = Table(len(self.rows) + 1, width)
        self.forwards = nn.GRU(width, settings.hidden, batch_first=True)
        self.backwards = nn.GRU(width, settings.hidden, batch_first=True)
        self.attention = LabelAttention(2 * settings.hidden, width, 2 * width, settings.dropout)
        matrix, words = word_matrix([concept.label for concept in space.concepts], _words)
        rows = np.array([self.rows.get(term_id(word), -1) for word in words], np.intp)
        self.names = normalised(matrix @ selection(rows, len(self.rows))) @ arrays["vectors"]
        self.graphs = nn.ModuleList(Convolutions(width, graph) for graph in self._graphs())
        fused = len(self.graphs) > 1
        self.fusion = nn.Linear(len(self.graphs) * width, width) if fused else nn.Identity()

    def _graphs(self) -> list[list[sparse.csr_array]]:
        """The relations of each graph."""
        if self.settings.base == "zagru":
            return [[]]
        parents = self.space.parents()
        hierarchy = [parents, normalised(parents.T.tocsr().sign())]
        if self.settings.base == "zaggru":
            return [hierarchy]
        seen = self.space.find(self.arrays["seen"])
        place = selection(seen, len(self.space))
        edges = (self.arrays["shared"], tuple(self.arrays["pairs"]))
        together = place.T @ sparse.csr_array(edges, shape=(len(seen), len(seen))) @ place
        similar = similarity_graph(self.names, seen[seen >= 0], self.settings.graph_neighbours)
        return [hierarchy, [similar], [normalised(together.tocsr())]]

    @classmethod
    def fit(cls, settings: Settings, space: Space, corpus: Corpus, run: Run) -> "Gru":
        texts = (analyze(document, space.language) for document in corpus.documents)
        distinct = (dict.fromkeys(text.words(settings.max_tokens)) for text in texts)
        counts = Counter(word for own in distinct for word in own).most_common(settings.vocabulary)
        common = [word for word, count in counts if count >= FEWEST_TEXTS]
        named = word_matrix([concept.label for concept in space.concepts], _words)[1]
        words = {term_id(word): word for word in (*common, *named)}
        sources = settings.word_vectors, settings.transformer_for(space.language)
        vectors = word_vectors(list(words.values()), settings.width, *sources, run)
        # GloVe's own scale. At length 1, the attention would start flat and learn slowly.
        vectors *= 0.4 * settings.width**0.5
        arrays: Arrays = {"words": np.array(list(words), np.uint32), "vectors": vectors}
        if settings.base == "agru-kamg":
            seen = np.flatnonzero(corpus.counts)
            graph = cooccurrence_graph(corpus.accepted[:, seen], settings.graph_neighbours).tocoo()
            arrays |= {
                "seen": space.ids(seen),
                "pairs": np.stack(graph.coords),
                "shared": graph.data,
            }
        run.seed_torch("weights")  # Loading a transformer may have drawn random numbers.
        network = cls(settings, space, arrays)
        network.table.weight.data[:-1] = torch.from_numpy(vectors)
        return network

    def read(self, documents: Sequence[Document], terms: Sequence[Terms]) -> Texts:
        other = len(self.rows)
        language, most = self.space.language, self.settings.max_tokens
        openings = (analyze(d, language).words(most) for d in documents)
        # An empty text gets one token, since attention over none is undefined.
        return padded(
            [[self.rows.get(term_id(w), other) for w in ws] or [other] for ws in openings]
        )

    def encode_texts(self, texts: Texts) -> Tensor:
        tokens = trimmed(texts)
        words = self.table(selection(tokens.ravel(), len(self.rows) + 1)).unflatten(0, tokens.shape)
        words = F.dropout(words, self.settings.embedding_dropout, self.training)
        # Reverse each text within its own length, so that padding comes last in both directions.
        lengths = (tokens != PADDING).sum(axis=1, keepdims=True)
        reverse = self.tensor((lengths - 1 - np.arange(tokens.shape[1])) % tokens.shape[1])
        rows = self.tensor(np.arange(len(tokens)))[:, None]
        backwards = self.backwards(words[rows, reverse])[0][rows, reverse]
        return self.attention.with_keys(torch.cat([self.forwards(words)[0], backwards], dim=2))

    def encode_concepts(self, concepts: Indexes) -> Tensor:
        views = torch.cat([graph(self.names, concepts) for graph in self.graphs], dim=1)
        return torch.cat([self.tensor(self.names[concepts]), self.fusion(views)], dim=1)

    def match(self, texts: Texts, states: Tensor, vectors: Tensor) -> Tensor:
        return self.attention(texts, states, vectors)

    def table_rows(self, texts: Texts, concepts: Indexes) -> list[NDArray[np.integer]]:
        return [texts[texts != PADDING]]
