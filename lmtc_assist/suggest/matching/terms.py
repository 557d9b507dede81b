"""A taxonomy's labels, synonyms and index entries, as weighted sets of stems."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.cache import Tables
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
        self.row = taxonomy.rows
        build = partial(_build, taxonomy, language, translation)
        tables = taxonomy.cache.tables(f"terms {language} {translation}", build)
        self.names: list[str] = tables["names"]
        self.stems: list[str] = tables["stems"]
        self.vocabulary = {stem: column for column, stem in enumerate(self.stems)}
        self.stem_ids: NDArray[np.uint32] = tables["stem_ids"]
        self.lookup = Lookup(self.stem_ids)
        self.owner: NDArray[np.int32] = tables["owner"]
        self.kind: NDArray[np.int8] = tables["kind"]
        self.ordered_columns: NDArray[np.int32] = tables["columns"]
        self._starts: NDArray[np.int32] = tables["starts"]
        self.idf: NDArray[np.float32] = tables["idf"]
        self.mass: NDArray[np.float32] = tables["mass"]
        """Each term's summed IDF: how much it says."""
        self.shares: sparse.csr_array = tables["shares"]
        """(terms, vocabulary): each stem's share of its term's mass."""
        self.shares_by_stem: sparse.csr_array = tables["shares_by_stem"]
        self.bags_by_stem: sparse.csr_array = tables["bags_by_stem"]
        """(vocabulary, concepts): all of a concept's terms as one TF-IDF vector."""
        self.labels_by_stem: sparse.csr_array = tables["labels_by_stem"]
        self.key_stems: NDArray[np.int32] = tables["key_stems"]
        """(terms, 4): each term's rarest stems, rarest first. A short term repeats its last."""
        self.term_counts: NDArray[np.intp] = np.bincount(self.owner, minlength=len(self.ids))
        self.related: sparse.csr_array = tables["related"]
        self.parents: sparse.csr_array = tables["parents"]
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


def _build(taxonomy: Taxonomy, language: str, translation: str) -> Tables:
    vocabulary: dict[str, int] = {}
    columns: list[int] = []
    starts, owners, kinds, names = [0], [], [], []
    system, words = system_of(taxonomy), stemmer(language)
    for row, concept_id in enumerate(taxonomy.offered):
        seen = set()
        for name, kind, essential in system.terms(taxonomy[concept_id].in_language(translation)):
            stems = words.stems(essential)
            if stems and (key := frozenset(stems)) not in seen:
                seen.add(key)
                for stem in dict.fromkeys(stems):
                    columns.append(vocabulary.setdefault(stem, len(vocabulary)))
                starts.append(len(columns))
                owners.append(row)
                kinds.append(kind)
                names.append(name)
    tables: Tables = {
        "names": names,
        "stems": list(vocabulary),
        "stem_ids": np.array(list(map(term_id, vocabulary)), np.uint32),
        "owner": np.array(owners, np.int32),
        "kind": np.array(kinds, np.int8),
        "columns": np.array(columns, np.int32),
        "starts": np.array(starts, np.int32),
        "related": links(taxonomy, [(c.id, r) for c in taxonomy for r in c.related]),
        "parents": links(taxonomy, [(c.id, p) for c in taxonomy for p in c.parents]),
    }
    return tables | _weights(tables, len(taxonomy.offered))


def _weights(tables: Tables, concepts: int) -> Tables:
    terms, columns, starts = len(tables["owner"]), tables["columns"], tables["starts"]
    cells = np.ones(len(columns), np.float32), columns.copy(), starts.copy()
    has = sparse.csr_array(cells, shape=(terms, len(tables["stems"])))
    owns = sparse.csr_array(
        (np.ones(terms, np.float32), (tables["owner"], np.arange(terms))), shape=(concepts, terms)
    )
    uses = owns @ has
    idf = np.log(1 + concepts / (uses > 0).sum(axis=0).clip(min=1)).astype(np.float32)
    mass = has @ idf
    shares = sparse.csr_array(has * idf / mass[:, None])
    uses.data = 1 + np.log(uses.data)
    labels = (owns * (tables["kind"] == LABEL)) @ has
    lengths = np.diff(starts)
    order = np.lexsort((-shares.data, np.repeat(np.arange(terms), lengths)))
    places = np.minimum(np.arange(_KEY_STEMS), lengths[:, None] - 1)
    return {
        "idf": idf,
        "mass": mass,
        "shares": shares,
        "shares_by_stem": shares.T.tocsr(),
        "bags_by_stem": _unit_rows(uses * idf).T.tocsr(),
        "labels_by_stem": _unit_rows(labels * idf).T.tocsr(),
        "key_stems": shares.indices[order][shares.indptr[:-1, None] + places],
    }


def _unit_rows(matrix: sparse.sparray) -> sparse.csr_array:
    lengths = np.sqrt((matrix * matrix).sum(axis=1)).clip(min=1e-9)
    return sparse.csr_array(matrix / lengths[:, None], dtype=np.float32)
