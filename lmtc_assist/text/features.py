"""TF-IDF over hashed stems: body words, title words and title word pairs, as separate blocks."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.text.words import analyzer

TERM = np.dtype([("id", "<u4"), ("count", "u1")])
Terms = NDArray[np.void]
"""One text's distinct terms as `TERM` records, sorted by id. An id's top bit marks the title."""

_TITLE_BIT = 1 << 31
_BATCH = 2_000


def term_id(stem: str, in_title: bool = False) -> int:
    return zlib.crc32(stem.encode()) % _TITLE_BIT + in_title * _TITLE_BIT


def count_terms(title: str, text: str, language: str) -> Terms:
    """Count a document's terms. The title's words count in the body block too."""
    words = analyzer(language)
    heading = words.stems(title)
    counts = {term_id(stem): n for stem, n in Counter(heading + words.stems(text)).items()}
    for stem, n in Counter([*heading, *map(" ".join, pairwise(heading))]).items():
        counts[term_id(stem, in_title=True)] = n
    terms = np.empty(len(counts), TERM)
    terms["id"] = list(counts)
    terms["count"] = np.minimum(list(counts.values()), 255)
    return terms[np.argsort(terms["id"])]


@dataclass(frozen=True, slots=True)
class Indexed:
    """A document reduced to its terms and labels."""

    id: str
    fingerprint: str
    done: bool
    accepted: tuple[str, ...]
    rejected: tuple[str, ...]
    terms: Terms

    @classmethod
    def of(cls, d: Document, language: str) -> "Indexed":
        terms = count_terms(d.title, d.text, language)
        return cls(d.id, fingerprint(d.text), d.done, d.accepted, d.rejected, terms)


@dataclass(frozen=True)
class Tfidf:
    """A fitted vocabulary. It holds hashes alone, so no word of a document is saved with it."""

    ids: NDArray[np.uint32]
    idf: NDArray[np.float32]

    @classmethod
    def fit(
        cls, texts: Sequence[Terms], min_documents: int = 1, most: int | None = None
    ) -> "Tfidf":
        """Keep the terms of at least `min_documents` texts, and of those the `most` commonest."""
        every = np.concatenate([np.empty(0, np.uint32), *(terms["id"] for terms in texts)])
        ids, frequency = np.unique(every, return_counts=True)
        kept = np.flatnonzero(frequency >= min_documents)
        kept = np.sort(kept[np.argsort(-frequency[kept], kind="stable")[:most]])
        idf = np.log((1 + len(texts)) / (0.5 + frequency[kept]))
        return cls(ids[kept], idf.astype(np.float32))

    def __len__(self) -> int:
        return len(self.ids)

    def transform(self, texts: Sequence[Terms], title_share: float = 0.5) -> sparse.csr_array:
        """Rows of length at most 1, shape (texts, vocabulary), with sublinear counts.

        The title block carries `title_share` of a row's squared length, if there is a title.
        """
        if not texts or not len(self):
            return sparse.csr_array((len(texts), len(self)), dtype=np.float32)
        batches = (texts[i : i + _BATCH] for i in range(0, len(texts), _BATCH))
        return sparse.vstack([self._weigh(batch, title_share) for batch in batches], format="csr")

    def _weigh(self, texts: Sequence[Terms], title_share: float) -> sparse.csr_array:
        ids = np.concatenate([terms["id"] for terms in texts])
        counts = np.concatenate([terms["count"] for terms in texts])
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(terms) for terms in texts])
        columns = np.searchsorted(self.ids, ids).clip(max=len(self) - 1).astype(np.int32)
        seen = self.ids[columns] == ids
        rows, columns, in_title = rows[seen], columns[seen], ids[seen] >= _TITLE_BIT
        weights = (1 + np.log(counts[seen].astype(np.float32))) * self.idf[columns]
        blocks = 2 * rows + in_title
        squares = np.bincount(blocks, weights**2, minlength=2 * len(texts)).reshape(-1, 2)
        shares = (squares > 0) * np.array([1 - title_share, title_share])
        shares /= shares.sum(axis=1, keepdims=True).clip(min=1e-9)
        weights *= np.sqrt(shares / squares.clip(min=1e-9)).ravel()[blocks]
        starts = np.searchsorted(rows, np.arange(len(texts) + 1)).astype(np.int32)
        return sparse.csr_array((weights, columns, starts), shape=(len(texts), len(self)))

    def columns(self, stems: Iterable[str], in_title: bool = False) -> NDArray[np.intp]:
        """The column of each stem, or -1 where the vocabulary lacks it."""
        ids = np.array([term_id(stem, in_title) for stem in stems], np.uint32)
        return np.where(np.isin(ids, self.ids), np.searchsorted(self.ids, ids), -1)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        return {"ids": self.ids, "idf": self.idf}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[np.generic]]) -> "Tfidf":
        return cls(arrays["ids"].astype(np.uint32), arrays["idf"].astype(np.float32))
