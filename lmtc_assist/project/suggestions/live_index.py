"""Keep the indexes of names and documents in step with a project, whoever changes it."""

import threading
from collections.abc import Callable

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import totals
from lmtc_assist.store.documents import documents, examples
from lmtc_assist.store.review import log
from lmtc_assist.suggest.index import SAMPLE, CorpusIndex

_SLACK = 1.25


class LiveIndex:
    def __init__(self, data: ProjectData, on_deletion: Callable[[], None]) -> None:
        self._data = data
        self._on_deletion = on_deletion
        self._lock = threading.Lock()
        self._index: CorpusIndex | None = None
        self._revision = 0
        self._limit = 0
        self._sampled_at: tuple[int, int] | None = None

    def current(self) -> CorpusIndex:
        with self._lock:
            return self._learn()

    def _learn(self) -> CorpusIndex:
        taxonomy, index = self._data.release.taxonomy, self._index
        with self._data.store.read() as db:
            revision, limit = log.latest(db), settings.read(db).learning_limit
            if (
                index is None
                or (index.taxonomy is not taxonomy or limit != self._limit)
                or self._overflows(db, index)
            ):
                index = CorpusIndex(taxonomy, self._data.language)
                index.learn(examples.indexed(db, limit, self._read))
                self._index, self._limit, self._sampled_at = index, limit, None
            elif revision != self._revision:
                changed = list(examples.changed_since(db, self._revision, self._read))
                index.learn(changed)
                if any(not len(document.terms) for document in changed):
                    self._on_deletion()  # A deleted document comes with no terms.
            self._revision = revision
            if (texts := (documents.last_key(db), examples.texts_removed(db))) != self._sampled_at:
                index.sample = documents.latest_terms(db, SAMPLE)
                self._sampled_at = texts
        return index

    def _read(self, document_id: str) -> Document | None:
        with self._data.store.read() as db:
            return documents.get(db, document_id)

    def _overflows(self, db: Database, index: CorpusIndex) -> bool:
        """Whether following the changes could pass the limit by enough to choose afresh."""
        return index.count() + totals.finished_since(db, self._revision) > _SLACK * self._limit
