"""Documents and names as weighted, hashed terms. Nothing here is trained by gradient."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.documents import Document
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import Terms, Tfidf, analyze, stemmer
from lmtc_assist.text.analysis import terms_of
from lmtc_assist.text.features import FEWEST_TEXTS, name_terms
from lmtc_assist.text.words import term_id

BUCKETS = 4_194_301  # A prime: a power of two would drop the bit that marks the title.
_BATCH = 2_000
Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Texts:
    """Documents, ready for a reader."""

    vectors: sparse.csr_array
    """TF-IDF, shape (documents, BUCKETS)."""
    tokens: NDArray[np.int32]
    """Rows of the vocabulary in the order of the text, padded with -1. Empty for the bag."""

    def __getitem__(self, rows: Sequence[int]) -> "Texts":
        return Texts(self.vectors[list(rows)], self.tokens[list(rows)])


class Lexicon:
    """Weighs any text the same way for the life of a model, new words and new names included."""

    def __init__(self, language: str, idf: Tfidf, vocabulary: NDArray[np.int64]) -> None:
        self.language = language
        self.idf = idf
        self.vocabulary = vocabulary
        """The buckets that have a trained vector."""
        self._rows = np.full(BUCKETS, -1, np.int32)
        self._rows[vocabulary] = np.arange(len(vocabulary))

    @classmethod
    def fit(
        cls, documents: Sequence[Document], taxonomy: Taxonomy, language: str, settings: Settings
    ) -> tuple["Lexicon", Texts, "Names"]:
        terms, tokens = _analysed(documents, language, settings)
        names = [name_terms(*_name(concept), language) for concept in taxonomy]
        if settings.reader == "bag":
            common = Tfidf.fit(terms, FEWEST_TEXTS, settings.vocabulary)
        else:
            bodies = [t[t["id"] < term_id("", in_title=True)] for t in terms]
            common = Tfidf.fit(bodies, FEWEST_TEXTS, settings.vocabulary)
        vocabulary = np.unique(common.ids % BUCKETS).astype(np.int64)
        lexicon = cls(language, Tfidf.fit(terms + names, FEWEST_TEXTS), vocabulary)
        texts = Texts(lexicon.weigh(terms), lexicon._tokens(tokens, settings))
        return lexicon, texts, Names(_checksums(taxonomy), lexicon.weigh(names))

    def read(self, documents: Sequence[Document], settings: Settings) -> Texts:
        terms, tokens = _analysed(documents, self.language, settings)
        return Texts(self.weigh(terms), self._tokens(tokens, settings))

    def weigh(self, texts: Sequence[Terms]) -> sparse.csr_array:
        """Shape (texts, BUCKETS). A term that was rare or absent in training weighs the most."""
        rarest = self.idf.idf.max(initial=1)
        blocks = [sparse.csr_array((0, BUCKETS), dtype=np.float32)]
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            ids = np.unique(np.concatenate([terms["id"] for terms in batch]))
            idf = np.full(len(ids), rarest, np.float32)
            _, here, there = np.intersect1d(ids, self.idf.ids, True, return_indices=True)
            idf[here] = self.idf.idf[there]
            rows = Tfidf(ids, idf).transform(batch)
            buckets = (ids[rows.indices] % BUCKETS).astype(np.int32)
            blocks.append(
                sparse.csr_array((rows.data, buckets, rows.indptr), (len(batch), BUCKETS))
            )
        return sparse.vstack(blocks, format="csr")

    def bags(self, vectors: sparse.csr_array) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """An embedding bag's input: rows of the vocabulary, each text's offset, and weights."""
        rows = self._rows[vectors.indices]
        kept = np.flatnonzero(rows >= 0)
        return (
            rows[kept].astype(np.int64),
            kept.searchsorted(vectors.indptr[:-1]),
            vectors.data[kept],
        )

    def spellings(self, documents: Sequence[Document]) -> list[str]:
        """A word of the documents for each row of the vocabulary, to look up its vector."""
        stem = stemmer(self.language).stem
        found = [""] * len(self.vocabulary)
        words = {word for d in documents for word in analyze(d, self.language).words()}
        for word in sorted(words, key=lambda word: (len(word), word), reverse=True):
            if (row := self._rows[term_id(stem(word)) % BUCKETS]) >= 0:
                found[row] = word
        return found

    def _tokens(self, texts: Sequence[NDArray[np.uint32]], settings: Settings) -> NDArray[np.int32]:
        tokens = np.full((len(texts), settings.tokens * (settings.reader != "bag")), -1, np.int32)
        for place, ids in zip(tokens, texts, strict=True):
            rows = self._rows[ids % BUCKETS]
            rows = rows[rows >= 0][: len(place)]
            place[: len(rows)] = rows
        return tokens


def _analysed(
    documents: Sequence[Document], language: str, settings: Settings
) -> tuple[list[Terms], list[NDArray[np.uint32]]]:
    """Each document's terms and, for a reader that needs them, the ids of its tokens in order."""
    if settings.reader == "bag":
        return [terms_of(d, language) for d in documents], [np.empty(0, np.uint32)] * len(documents)
    terms, tokens = [], []
    for text in (analyze(document, language) for document in documents):
        terms.append(text.terms)
        tokens.append(text.tokens.ids)
    return terms, tokens


@dataclass(frozen=True)
class Names:
    """The TF-IDF of each concept's label and synonyms, in the taxonomy's order."""

    checksums: NDArray[np.int64]
    vectors: sparse.csr_array

    def updated(self, taxonomy: Taxonomy, lexicon: Lexicon) -> "Names":
        """The names of another taxonomy. Only those that are new or changed are read again."""
        checksums = _checksums(taxonomy)
        known = {checksum: row for row, checksum in enumerate(self.checksums.tolist())}
        rows: list[int] = []
        fresh: list[Terms] = []
        for concept, checksum in zip(taxonomy, checksums.tolist(), strict=True):
            rows.append(known.get(checksum, len(self.checksums) + len(fresh)))
            if checksum not in known:
                fresh.append(name_terms(*_name(concept), lexicon.language))
        return Names(checksums, sparse.vstack([self.vectors, lexicon.weigh(fresh)], "csr")[rows])

    def match(self, documents: sparse.csr_array) -> NDArray[np.float32]:
        """The cosine of each name with each document, shape (concepts, documents)."""
        return (documents @ self._by_term).T.toarray(order="C")

    @cached_property
    def _by_term(self) -> sparse.csr_array:
        return self.vectors.T.tocsr()


@dataclass(frozen=True)
class ExampleVectors:
    """For each row of an adapted generator, the sum of the documents that took that option.

    The shared encoder is frozen, and blind to words that it never met. This is not.
    """

    sums: sparse.csr_array

    def likeness(
        self, documents: sparse.csr_array, own: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """The cosine of each sum with each document, shape (rows, documents).

        `own` is 1 where the document is itself in the sum. It is taken out first, or training
        would trust the likeness far more than a new document bears out.
        """
        products = (documents @ self._by_term).T.toarray()
        squares = self._squares
        if own is not None:
            length = own * documents.multiply(documents).sum(axis=1)
            squares, products = squares - 2 * own * products + length, products - length
        return (products / np.sqrt(squares.clip(min=1))).astype(np.float32)

    @cached_property
    def _by_term(self) -> sparse.csr_array:
        return self.sums.T.tocsr()

    @cached_property
    def _squares(self) -> NDArray[np.float32]:
        return self.sums.multiply(self.sums).sum(axis=1)[:, None]


def to_arrays(name: str, matrix: sparse.csr_array) -> Arrays:
    return {f"{name}.{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}


def from_arrays(name: str, arrays: Arrays) -> sparse.csr_array:
    data, indices, indptr = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, BUCKETS))


def _name(concept: Concept) -> tuple[str, str]:
    """A concept as a title and a text. A retired one attracts no path."""
    return ("", "") if concept.retired else (concept.label, " ".join(concept.alt_labels))


def _checksums(taxonomy: Taxonomy) -> NDArray[np.int64]:
    """Of the id and of the name, side by side: either alone would collide in a large taxonomy."""
    return np.array(
        [
            zlib.crc32(c.id.encode()) << 31 ^ zlib.crc32("\n".join(_name(c)).encode())
            for c in taxonomy
        ],
        np.int64,
    )
