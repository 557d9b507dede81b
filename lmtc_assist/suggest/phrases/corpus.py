"""The latest finished documents at one moment, indexed to count how often a phrase was right."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import fold
from lmtc_assist.suggest.phrases.examples import Recent
from lmtc_assist.suggest.phrases.ngrams import Associations
from lmtc_assist.suggest.phrases.occurrences import MOST_GAP, Packed, Phrase, Tokens
from lmtc_assist.text import Indexed, Terms
from lmtc_assist.text.features import idf_of, joined
from lmtc_assist.text.lookup import Lookup

_MOST_REMEMBERED = 20_000
_USUALLY, _FEWEST_LABELS = 0.8, 10

Documents = Sequence[tuple[Indexed, Recent]]
"""Newest first."""


class Indexes:
    """What depends only on some documents' words and labels. Each is built when first asked for."""

    def __init__(self, documents: Documents, row: Mapping[str, int]) -> None:
        self._documents = [(d.id, d.accepted, recent) for d, recent in documents]
        self._row = row
        self._with_phrase: dict[tuple[Phrase, int], frozenset[str]] = {}

    def are_of(self, documents: Documents) -> bool:
        return len(documents) == len(self._documents) and all(
            id_ == other.id
            and (labels is other.accepted or set(labels) == set(other.accepted))
            and (recent is theirs or recent.tokens.equals(theirs.tokens))
            for (id_, labels, recent), (other, theirs) in zip(
                self._documents, documents, strict=True
            )
        )

    def build(self) -> tuple[object, ...]:
        return self.associations, self.with_concept, self.with_phrase(Phrase([0]), MOST_GAP)

    @cached_property
    def associations(self) -> Associations:
        row = self._row
        labels = [[row[c] for c in accepted if c in row] for _, accepted, _ in self._documents]
        return Associations([recent.ngrams for *_, recent in self._documents], labels)

    @cached_property
    def with_concept(self) -> dict[str, set[str]]:
        having: dict[str, set[str]] = {}
        for document, labels, _ in self._documents:
            for concept in labels:
                having.setdefault(concept, set()).add(document)
        return having

    def with_phrase(self, phrase: Phrase, most_gap: int) -> frozenset[str]:
        if (found := self._with_phrase.get((phrase, most_gap))) is None:
            if len(self._with_phrase) > _MOST_REMEMBERED:
                self._with_phrase.clear()
            tokens, ends = self._tokens
            _, first, _, gap = tokens.find(Packed.of([phrase])).T
            slots = set(ends.searchsorted(first[gap <= most_gap], "right").tolist())
            found = frozenset(self._documents[slot][0] for slot in slots)
            self._with_phrase[phrase, most_gap] = found
        return found

    @cached_property
    def _tokens(self) -> tuple[Tokens, NDArray[np.intp]]:
        texts = [recent.tokens for *_, recent in self._documents]
        ends = np.cumsum([len(own.ids) for own in texts], dtype=np.intp)
        ids = np.concatenate([np.empty(0, np.uint32), *(own.ids for own in texts)])
        firsts = accumulate((own.sentence_count for own in texts), initial=0)
        apart = (own.sentences + first for own, first in zip(texts, firsts, strict=False))
        return Tokens(ids, np.concatenate([np.empty(0, np.int32), *apart])), ends


class Corpus:
    def __init__(
        self, documents: Documents, row: Mapping[str, int], expected: Indexes | None = None
    ) -> None:
        """`expected` was built ahead, and serves if it is of just these documents."""
        self.documents, self._row = documents, row
        if expected is None or not expected.are_of(documents):
            expected = Indexes(documents, row)
        self.indexes = expected
        self.folds = {indexed.id: fold(indexed.fingerprint) for indexed, _ in documents}
        self._without_fold: dict[int, Corpus] = {}
        self._revisions = np.array([-indexed.revision for indexed, _ in documents], np.int64)
        self._stems_since: dict[int, NDArray[np.uint32]] = {}

    @cached_property
    def usually_stated(self) -> bool:
        """Whether nearly every label has a mark, in the documents that have any."""
        marked = [(own.stated, len(d.accepted)) for d, own in self.documents if own.stated]
        stated, labels = np.sum([(0, 0), *marked], axis=0)
        return bool(labels >= _FEWEST_LABELS and stated >= _USUALLY * labels)

    def without(self, document_id: str) -> "Corpus":
        """Its whole fold goes, so that any number of documents need only ten more indexes."""
        if (number := self.folds.get(document_id)) is None:
            return self
        if number not in self._without_fold:
            others = [own for own in self.documents if self.folds[own[0].id] != number]
            self._without_fold[number] = Corpus(others, self._row)
        return self._without_fold[number]

    def newer_than(self, revision: int) -> int:
        return int(self._revisions.searchsorted(-revision))

    def stems_since(self, revision: int) -> NDArray[np.uint32]:
        if revision not in self._stems_since:
            newer = [indexed.terms for indexed, _ in self.documents[: self.newer_than(revision)]]
            self._stems_since[revision] = np.unique(joined(newer)["id"])
        return self._stems_since[revision]

    def with_concept(self, concept: str) -> set[str]:
        return self.indexes.with_concept.get(concept, set())

    def with_phrase(self, phrase: Phrase, most_gap: int = MOST_GAP) -> frozenset[str]:
        return self.indexes.with_phrase(phrase, most_gap)


class Frequencies:
    """How many of a project's latest documents, labelled or not, have each stem."""

    def __init__(self, sample: Sequence[Terms]) -> None:
        self.sample = sample

    def of(self, ids: NDArray[np.uint32]) -> NDArray[np.int64]:
        lookup, counts = self._counted
        return counts[lookup.find(ids)]

    @cached_property
    def _counted(self) -> tuple[Lookup, NDArray[np.int64]]:
        ids, counts = np.unique(joined(self.sample)["id"], return_counts=True)
        return Lookup(ids), np.append(counts, 0)

    def idf(self, ids: NDArray[np.uint32]) -> NDArray[np.float32]:
        return idf_of(self.of(ids), len(self.sample) + 1)
