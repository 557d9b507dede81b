"""What the concepts' own names say: "without complications" is no denial of such a code."""

import threading

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.matching.terms import TermIndex
from lmtc_assist.text.qualifiers import FAMILY, HISTORICAL, KINDS, NEGATED, scopes


class NameCues:
    """Reads each name when it is first needed. Safe to share between threads."""

    def __init__(self, index: TermIndex, language: str) -> None:
        self._index, self._language = index, language
        self.expected = np.zeros(len(index.shares.indices), np.uint8)
        """For each stem of each term, a bit for each of `KINDS` that the name itself puts it in."""
        self._read = np.zeros(len(index.owner), bool)
        self._lock = threading.Lock()

    def read(self, terms: NDArray[np.intp]) -> None:
        """Fill in `expected` for these terms."""
        index, ends = self._index, self._index.shares.indptr
        with self._lock:
            for term in np.unique(terms[~self._read[terms]]).tolist():
                # A synonym is read together with its concept's label.
                label = index.first_term[index.owner[term]]
                cells = slice(ends[term], ends[term + 1])
                for name in {index.names[term], index.names[label]}:
                    self._mark(name, cells)
                self._read[term] = True

    def _mark(self, name: str, cells: slice) -> None:
        stems_of, negated = self._index.words.stems, []
        for scope in scopes(name, [(0, len(name))], self._language):
            if scope.kind == NEGATED:
                negated += stems_of(f"{name[slice(*scope.cue)]} {name[scope.start : scope.end]}")
            else:  # "Family history of cancer" is wholly about a relative, in whatever order.
                for kind in (FAMILY, HISTORICAL) if scope.kind == FAMILY else (scope.kind,):
                    self.expected[cells] |= 1 << KINDS.index(kind)
        if "non" in name.lower() and "non" in (stems := stems_of(name)):
            negated += stems[stems.index("non") :]
        if negated:
            own = [self._index.stems[c] in negated for c in self._index.shares.indices[cells]]
            self.expected[cells] |= np.array(own, np.uint8) << KINDS.index(NEGATED)
