"""A taxonomy's labels, synonyms and index entries, as weighted sets of stems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.suggest.hierarchy import links
from lmtc_assist.systems import system_of
from lmtc_assist.systems.base import LABEL
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Terms, stemmer
from lmtc_assist.text.features import joined
from lmtc_assist.text.lookup import Lookup
from lmtc_assist.text.words import term_id

_KEY_STEMS = 4


@dataclass(frozen=True)
class Boilerplate:
    """How common the terms' words are in a project's documents."""

    idf: NDArray[np.float32]
    """Each stem's IDF, lowered by that."""
    rarest: NDArray[np.float32]
    """For each term, the root of the share of the documents that have its rarest stem."""


class TermIndex:
    """The terms of every offered concept. Concepts are numbered as in `Taxonomy.offered`."""

    def __init__(self, taxonomy: Taxonomy, language: str, translation: str = "") -> None:
        """Stemmed in `language`. A concept that lacks the `translation` keeps its own names."""
        self.language, self.words = language, stemmer(language)
        self.ids = taxonomy.offered
        self.row = {concept: row for row, concept in enumerate(self.ids)}
        self.vocabulary: dict[str, int] = {}
        self.names: list[str] = []
        columns: list[int] = []
        starts, owners, kinds = [0], [], []
        system = system_of(taxonomy)
        for row, concept_id in enumerate(self.ids):
            seen = set()
            for name, kind, essential in system.terms(
                taxonomy[concept_id].in_language(translation)
            ):
                stems = self.words.stems(essential)
                if stems and (key := frozenset(stems)) not in seen:
                    seen.add(key)
                    for stem in dict.fromkeys(stems):
                        columns.append(self.vocabulary.setdefault(stem, len(self.vocabulary)))
                    starts.append(len(columns))
                    owners.append(row)
                    kinds.append(kind)
                    self.names.append(name)
        self.stems = list(self.vocabulary)
        self.stem_ids = np.array([term_id(stem) for stem in self.stems], np.uint32)
        self.lookup = Lookup(self.stem_ids)
        self.owner = np.array(owners, np.int32)
        self.kind = np.array(kinds, np.int8)
        self.ordered_columns = np.array(columns, np.int32)
        self._starts = np.array(starts, np.int32)
        self._weigh()
        self.related = links(taxonomy, [(c.id, r) for c in taxonomy for r in c.related])
        self.parents = links(taxonomy, [(c.id, p) for c in taxonomy for p in c.parents])
        self.related_to, self.children = self.related.T.tocsr(), self.parents.T.tocsr()
        counts = [self.term_counts, np.diff(self.related.indptr), np.diff(self.children.indptr)]
        self.log_counts = np.log1p(counts, dtype=np.float32)
        """(3, concepts): of terms, of related concepts and of children."""

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self._starts)

    @cached_property
    def log_letters(self) -> NDArray[np.float32]:
        """Of each term's length, in tens of characters."""
        return np.log(np.array(list(map(len, self.names)), np.float32) / 10)

    @cached_property
    def key_stems(self) -> NDArray[np.int32]:
        """(terms, 4): each term's rarest stems, rarest first. A short term repeats its last."""
        shares, lengths = self.shares, self.lengths
        order = np.lexsort((-shares.data, np.repeat(np.arange(len(lengths)), lengths)))
        places = np.minimum(np.arange(_KEY_STEMS), lengths[:, None] - 1)
        return shares.indices[order][shares.indptr[:-1, None] + places]

    @cached_property
    def first_term(self) -> NDArray[np.intp]:
        """Each concept's first term, which is its label, or -1."""
        first = np.searchsorted(self.owner, np.arange(len(self.ids)))
        return np.where(self.term_counts == 0, -1, first)

    def columns(self, term: int) -> list[int]:
        """A term's stems in order, as columns of the vocabulary."""
        return self.ordered_columns[self._starts[term] : self._starts[term + 1]].tolist()

    def boilerplate(self, sample: Sequence[Terms]) -> Boilerplate:
        """A small sample makes no word common."""
        found = self.lookup.find(joined(sample)["id"])
        counts = np.bincount(found[found >= 0], minlength=len(self.stems))
        common = np.sqrt((counts - 1).clip(min=0) / (len(sample) + 10), dtype=np.float32)
        rarest = np.minimum.reduceat(common[self.ordered_columns], self._starts[:-1])
        return Boilerplate(self.idf * (1.001 - common), rarest)

    def _weigh(self) -> None:
        terms, concepts = len(self.owner), len(self.ids)
        ones = np.ones(len(self.ordered_columns), np.float32)
        shape = (terms, len(self.vocabulary))
        has = sparse.csr_array(
            (ones, self.ordered_columns.copy(), self._starts.copy()), shape=shape
        )
        owns = sparse.csr_array(
            (np.ones(terms, np.float32), (self.owner, np.arange(terms))), shape=(concepts, terms)
        )
        uses = owns @ has
        self.idf = np.log(1 + concepts / (uses > 0).sum(axis=0).clip(min=1)).astype(np.float32)
        self.mass = has @ self.idf
        """Each term's summed IDF: how much it says."""
        self.shares = sparse.csr_array(has * self.idf / self.mass[:, None])
        """(terms, vocabulary): each stem's share of its term's mass."""
        self.shares_by_stem = self.shares.T.tocsr()
        uses.data = 1 + np.log(uses.data)
        self.bags_by_stem = _unit_rows(uses * self.idf).T.tocsr()
        """(vocabulary, concepts): all of a concept's terms as one TF-IDF vector."""
        labels = (owns * (self.kind == LABEL)) @ has
        self.labels_by_stem = _unit_rows(labels * self.idf).T.tocsr()
        self.term_counts: NDArray[np.intp] = np.bincount(self.owner, minlength=concepts)


def _unit_rows(matrix: sparse.sparray) -> sparse.csr_array:
    lengths = np.sqrt((matrix * matrix).sum(axis=1)).clip(min=1e-9)
    return sparse.csr_array(matrix / lengths[:, None], dtype=np.float32)
