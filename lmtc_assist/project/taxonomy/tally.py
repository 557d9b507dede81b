"""How much each concept is used, and how its suggestions fare."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray
from sqlite_utils import Database

from lmtc_assist.evaluation.groups import use_of
from lmtc_assist.store import usage
from lmtc_assist.store.documents import documents, examples
from lmtc_assist.store.review import log
from lmtc_assist.taxonomy import ROOT, Taxonomy

_MOST_CHANGES = 20_000
"""Beyond this, reading every label again is faster than following the changes."""


class Tally:
    """The use of every concept at one moment. A branch is a concept and all below it."""

    def __init__(self, db: Database, taxonomy: Taxonomy, earlier: "Tally | None" = None) -> None:
        """An `earlier` tally spares reading the labels that have not changed since."""
        self.revision: int = log.latest(db)
        self._keys = documents.last_key(db) + 1
        self._finished: dict[str, NDArray[np.int32]] = self._read(db, earlier)
        self._verdicts = usage.verdicts(db)
        self._used_below = defaultdict(list)
        for concept in (c for c in {**self._finished, **self._verdicts} if c in taxonomy):
            for above in (ROOT, concept, *taxonomy.ancestors(concept)):
                self._used_below[above].append(concept)

    def used(self, *branches: str) -> Collection[str]:
        """The concepts of the branches that have a document or a decision."""
        return dict.fromkeys(c for branch in branches for c in self._used_below.get(branch, ()))

    def documents(self, concepts: Iterable[str]) -> int:
        """How many finished documents have any of the concepts."""
        keys = [self._finished[c] for c in concepts if c in self._finished]
        if len(keys) <= 1:
            return sum(map(len, keys))
        return int(np.count_nonzero(self._marked(np.concatenate(keys))))

    def group(self, concepts: Iterable[str]) -> str:
        """Frequent, few-shot or unseen, by the documents that have any of the concepts."""
        return use_of(self.documents(concepts))

    def commonest_group(self, branches: Iterable[str]) -> str:
        return Counter(self.group(self.used(branch)) for branch in branches).most_common(1)[0][0]

    def acceptance(self, concepts: Collection[str]) -> tuple[int, int]:
        """How many suggestions of the concepts were accepted, and how many were decided."""
        counts = [self._verdicts[c] for c in concepts if c in self._verdicts]
        return sum(accepted for accepted, _ in counts), sum(decided for _, decided in counts)

    def _marked(self, keys: NDArray[np.int32]) -> NDArray[np.bool_]:
        marks = np.zeros(self._keys, bool)
        marks[keys] = True
        return marks

    def _read(self, db: Database, earlier: "Tally | None") -> dict[str, NDArray[np.int32]]:
        if (
            earlier is None
            or examples.deleted_since(db, earlier.revision)  # Their keys are gone.
            or examples.count_changed(db, earlier.revision) > _MOST_CHANGES
        ):
            return usage.finished_by_concept(db)
        changed, labels = usage.finished_after(db, earlier.revision)
        stale, finished = self._marked(changed), {}
        for concept, keys in earlier._finished.items():
            gone = stale.take(keys)
            finished[concept] = keys[~gone] if gone.any() else keys
        for concept, keys in labels.items():
            finished[concept] = np.concatenate([finished.get(concept, keys[:0]), keys])
        return {concept: keys for concept, keys in finished.items() if len(keys)}
