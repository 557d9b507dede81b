"""TF-IDF over hashed stems: body words, title words and title word pairs, as separate blocks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled
from lmtc_assist.documents import Document
from lmtc_assist.text.lookup import Lookup
from lmtc_assist.text.words import TITLE_BIT, stemmer, term_id

TERM = np.dtype([("id", "<u4"), ("count", "u1")])
Terms = NDArray[np.void]
"""One text's distinct terms as `TERM` records, sorted by id. An id's top bit marks the title."""

FEWEST_TEXTS = 2
"""A model keeps no word of fewer, not even as a hash, so that a deleted text leaves none behind."""

_BATCH = 2_000
SUBLINEAR = (1 + np.log(np.arange(256).clip(min=1))).astype(np.float32)


def name_terms(label: str, others: str, language: str) -> Terms:
    """The terms of a concept, as those of a document with its label for a title."""
    title, body = map(stemmer(language).stems, (label, others))
    return count_ids(np.array(list(map(term_id, title + body)), np.uint32), title)


def count_ids(ids: NDArray[np.uint32], title: Sequence[str]) -> Terms:
    """From the ids of all words, and the stems of the title, which come first and count twice."""
    pairs = [term_id(" ".join(pair), in_title=True) for pair in pairwise(title)]
    every = np.concatenate([ids, ids[: len(title)] + TITLE_BIT, np.array(pairs, np.uint32)])
    ids, counts = np.unique(every, return_counts=True)
    terms = np.empty(len(ids), TERM)
    terms["id"], terms["count"] = ids, np.minimum(counts, 255)
    return terms


def joined(texts: Sequence[Terms]) -> Terms:
    """`np.concatenate`, which is slow for many arrays of records."""
    return np.frombuffer(b"".join([terms.tobytes() for terms in texts]), TERM)


@dataclass(frozen=True, slots=True)
class Indexed:
    """A document reduced to its terms and labels."""

    id: str
    fingerprint: str
    done: bool
    accepted: tuple[str, ...]
    rejected: tuple[str, ...]
    terms: Terms
    revision: int = 0
    """It is higher for a document that was decided on later."""
    has_marks: bool = False
    """Whether it has a curator's own mark, or a wrong one."""
    read: Callable[[str], Document | None] = lambda _: None
    """Gives the whole document by its id, unless it is gone. Only a few are ever asked for."""
    language: str = ""
    """The one that it was analysed in."""

    @classmethod
    def of(
        cls, document: Document, fingerprint: str, terms: Terms, revision: int, language: str
    ) -> "Indexed":
        decided = document.done, document.accepted, document.rejected
        has_marks = bool(document.wrong_marks) or any(not m.suggested for m in document.marks)
        own = terms, revision, has_marks
        return cls(document.id, fingerprint, *decided, *own, lambda _: document, language)


def idf_of(frequency: NDArray, texts: int) -> NDArray[np.float32]:
    return np.log((1 + texts) / (0.5 + frequency)).astype(np.float32)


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
        ids, frequency = np.unique(joined(texts)["id"], return_counts=True)
        kept = np.flatnonzero(frequency >= min_documents)
        kept = np.sort(kept[np.argsort(-frequency[kept], kind="stable")[:most]])
        return cls(ids[kept], idf_of(frequency[kept], len(texts)))

    def __len__(self) -> int:
        return len(self.ids)

    def transform(self, texts: Sequence[Terms], title_share: float = 0.5) -> sparse.csr_array:
        """Rows of length at most 1, shape (texts, vocabulary), with sublinear counts.

        The title block carries `title_share` of a row's squared length, if there is a title.
        """
        if not texts or not len(self):
            return sparse.csr_array((len(texts), len(self)), dtype=np.float32)
        blocks = []
        for batch in (texts[i : i + _BATCH] for i in range(0, len(texts), _BATCH)):
            weighed = self.weigh(batch, title_share)
            blocks.append(sparse.csr_array(weighed, shape=(len(batch), len(self))))
        return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")

    def weigh(
        self, texts: Sequence[Terms], title_share: float = 0.5
    ) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
        """`transform` as plain arrays: the weights, their columns, and where each row starts."""
        terms, ends = joined(texts), np.cumsum([len(terms) for terms in texts], dtype=np.intp)
        found = self._lookup.find(terms["id"]), SUBLINEAR[terms["count"]], ends
        return _weigh(*found, self.idf, self.first_title_column, float(title_share))

    @cached_property
    def first_title_column(self) -> int:
        return int(np.searchsorted(self.ids, np.uint32(TITLE_BIT)))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.ids)

    def find(self, ids: NDArray[np.uint32]) -> NDArray[np.int32]:
        """The column of each term, or -1 where the vocabulary lacks it."""
        return self._lookup.find(ids)

    def columns(self, stems: Iterable[str], in_title: bool = False) -> NDArray[np.intp]:
        """The same for stems."""
        ids = np.array([term_id(stem, in_title) for stem in stems], np.uint32)
        return self.find(ids).astype(np.intp)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        return {"ids": self.ids, "idf": self.idf}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[np.generic]]) -> "Tfidf":
        return cls(arrays["ids"].astype(np.uint32), arrays["idf"].astype(np.float32))


@compiled
def _weigh(
    found: NDArray, counts: NDArray, ends: NDArray, idf: NDArray, first_title: int, share: float
) -> tuple[NDArray, NDArray, NDArray]:
    weights, columns = np.empty(len(found), np.float32), np.empty(len(found), np.int32)
    starts, filled = np.zeros(len(ends) + 1, np.int32), 0
    for row in range(len(ends)):
        body = title = 0.0
        for at in range(ends[row - 1] if row else 0, ends[row]):
            if found[at] >= 0:
                columns[filled], weights[filled] = found[at], counts[at] * idf[found[at]]
                if found[at] < first_title:
                    body += weights[filled] ** 2
                else:
                    title += weights[filled] ** 2
                filled += 1
        shares = max((1 - share) * (body > 0) + share * (title > 0), 1e-9)
        body = np.sqrt((1 - share) / shares / max(body, 1e-9))
        title = np.sqrt(share / shares / max(title, 1e-9))
        for at in range(starts[row], filled):
            weights[at] *= body if columns[at] < first_title else title
        starts[row + 1] = filled
    return weights[:filled], columns[:filled], starts
