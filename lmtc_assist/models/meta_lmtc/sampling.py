"""Batches for fine-tuning, and the episodes of Section 4.3."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.models.meta_lmtc.network import Corpus, Indexes, Texts
from lmtc_assist.models.meta_lmtc.settings import Settings


@dataclass(frozen=True)
class Batch:
    """Documents against concepts. The three matrices have shape (documents, concepts)."""

    texts: Texts
    concepts: Indexes
    targets: NDArray[np.float32]
    weights: NDArray[np.float32]
    """Of each pair in the loss, already divided by the size of the whole batch."""
    offsets: NDArray[np.float32]
    """The frozen part of each logit."""
    seed: int
    """For dropout, which must repeat when a block is computed twice."""

    def __len__(self) -> int:
        return len(self.targets)

    def by_documents(self, size: int) -> list["Batch"]:
        starts = range(0, len(self), size)
        return [self._part(slice(i, i + size), slice(None), self.seed + (i << 32)) for i in starts]

    def by_concepts(self, size: int) -> list["Batch"]:
        starts = range(0, len(self.concepts), size)
        return [self._part(slice(None), slice(i, i + size), self.seed + i + 1) for i in starts]

    def _part(self, rows: slice, columns: slice, seed: int) -> "Batch":
        matrices = (m[rows, columns] for m in (self.targets, self.weights, self.offsets))
        targets, weights, offsets = matrices
        return Batch(self.texts[rows], self.concepts[columns], targets, weights, offsets, seed)


@dataclass(frozen=True)
class Episode:
    """One of the paper's low-resource tasks. Its two sets share no document."""

    support: Batch
    query: Batch


class Sampler:
    """Draws only from the generator that it is handed, so any step can be drawn again."""

    def __init__(
        self,
        settings: Settings,
        corpus: Corpus,
        texts: Texts,
        priors: NDArray[np.float32],
        matches: sparse.csr_array,
    ) -> None:
        """A logit's frozen part is its concept's prior plus its entry in `matches`."""
        self.settings = settings
        self._corpus = corpus
        self._texts = texts
        self._priors = priors
        self._matches = matches
        self._done = np.array([document.done for document in corpus.documents], np.float32)
        self._seen = np.flatnonzero(corpus.counts)
        # A document with no label is drawn by label only when all the others are taken.
        chances = corpus.accepted @ (1 / corpus.counts.clip(min=1).astype(np.float64)) + 1e-12
        self._label_chances = chances / chances.sum()

    def __len__(self) -> int:
        return len(self._done)

    def batch(
        self, documents: Indexes, random: np.random.Generator, only: Indexes | None = None
    ) -> Batch:
        """The documents against the seen concepts or a sample of them, or else against `only`.

        An unseen concept is no negative unless it was rejected: it would learn only "never".
        """
        accepted, rejected = self._corpus.accepted[documents], self._corpus.rejected[documents]
        if only is None:
            concepts, stands_for = self._concepts(
                np.union1d(accepted.indices, rejected.indices), random
            )
        else:
            concepts, stands_for = only, np.ones(len(only), np.float32)
        # Unreviewed is not rejected: an open document has weight only where it has a decision.
        weights = np.outer(self._done[documents], stands_for / len(documents)).astype(np.float32)
        targets = np.zeros_like(weights)
        weights[rejected[:, concepts].nonzero()] = self.settings.rejection_weight / len(documents)
        positives = accepted[:, concepts].nonzero()
        weights[positives], targets[positives] = 1 / len(documents), 1
        offsets = self._matches[documents][:, concepts].toarray()
        offsets += self._priors[concepts]
        seed = int(random.integers(2**61))
        return Batch(self._texts[documents], concepts, targets, weights, offsets, seed)

    def _concepts(
        self, decided: Indexes, random: np.random.Generator
    ) -> tuple[Indexes, NDArray[np.float32]]:
        """A batch's concepts, and how many each stands for, which keeps a sampled loss unbiased."""
        others = np.setdiff1d(self._seen, decided, assume_unique=True)
        drawn = random.choice(others, min(len(others), self.settings.negatives), replace=False)
        stands_for = np.ones(len(decided) + len(drawn), np.float32)
        stands_for[len(decided) :] = len(others) / max(len(drawn), 1)
        stands_for[: len(decided)] = np.isin(decided, self._seen)
        return np.concatenate([decided, np.sort(drawn)]), stands_for

    def episode(self, random: np.random.Generator) -> Episode:
        support, query = self.episode_documents(random)
        only = None
        if self.settings.meta == "simple-ext":
            only = np.unique(self._corpus.accepted[support].indices).astype(np.intp)
        return Episode(self.batch(support, random), self.batch(query, random, only))

    def episode_documents(self, random: np.random.Generator) -> tuple[Indexes, Indexes]:
        """The support and query sets. There must be at least two documents."""
        settings = self.settings
        wanted = settings.support + settings.query
        size = min(wanted, len(self))
        if settings.meta == "simple-ext" or random.random() < settings.instance_share:
            documents = random.choice(len(self), size, replace=False)
        else:
            documents = self._by_label(size, random)
        queries = min(max(1, size * settings.query // wanted), size - 1)
        return documents[queries:], documents[:queries]

    def _by_label(self, size: int, random: np.random.Generator) -> Indexes:
        """Draw a seen concept, then one of its documents, until `size` documents differ.

        That is weighted sampling without replacement, which cannot loop on a small project.
        """
        documents = random.choice(len(self), size, replace=False, p=self._label_chances)
        return random.permutation(documents)  # The likeliest come first.
