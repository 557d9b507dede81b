"""Keep the indexes of names and documents in step with a project, whoever changes it."""

import threading
from collections.abc import Callable

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.taxonomy import blocking
from lmtc_assist.store import blocked_phrases, never_suggested, totals
from lmtc_assist.store.documents import documents, examples
from lmtc_assist.store.review import log
from lmtc_assist.suggest.embeddings import Embeddings
from lmtc_assist.suggest.index import SAMPLE, CorpusIndex

_SLACK = 1.25
_FEW_CHANGES = 50
"""So many changed documents are learned in a moment."""


class LiveIndex:
    def __init__(self, data: ProjectData, on_deletion: Callable[[], None]) -> None:
        self._data = data
        self._on_deletion = on_deletion
        self._lock = threading.Lock()
        self._index: CorpusIndex | None = None
        self._revision = 0
        self._limit = 0
        self._sampled_at: tuple[int, int] | None = None
        self._blocks: list[blocked_phrases.Block] = []
        self._embeddings: Embeddings | None = None
        self._never: dict[str, bool] = {}

    def current(self) -> CorpusIndex:
        with self._lock:
            return self._learn()

    def if_ready(self) -> CorpusIndex | None:
        """`current`, unless the index must first be built, or has much to catch up on."""
        index = self._index
        if index is None or index.taxonomy is not self._data.release.taxonomy:
            return None
        with self._data.store.read() as db:
            behind = examples.count_changed(db, self._revision) > _FEW_CHANGES
            if (
                behind
                or settings.read(db).learning_limit != self._limit
                or self._overflows(db, index)
            ):
                return None
        return self.current()

    def _learn(self) -> CorpusIndex:
        release, index = self._data.release, self._index
        taxonomy = release.taxonomy
        with self._data.store.read() as db:
            revision, chosen = log.latest(db), settings.read(db)
            limit = chosen.learning_limit
            if (
                index is None
                or (index.taxonomy is not taxonomy or limit != self._limit)
                or self._overflows(db, index)
            ):
                index = CorpusIndex(taxonomy, self._data.language)
                index.system = release.system  # With the lexicon that search has too.
                index.learn(examples.indexed(db, limit, self._read))
                self._index, self._limit, self._sampled_at = index, limit, None
                self._blocks, self._never = [], {}
            elif revision != self._revision:
                changed = list(examples.changed_since(db, self._revision, self._read))
                index.learn(changed)
                if any(not len(document.terms) for document in changed):
                    self._on_deletion()  # A deleted document comes with no terms.
            self._revision, index.edits = revision, self._data.edits
            index.embeddings = self.embeddings(chosen.multilingual_encoder)
            if (blocks := blocked_phrases.every(db)) != self._blocks:
                index.blocked = blocking.by_concept(blocks, self._data.language)
                self._blocks = blocks
            if (never := never_suggested.marked(db)) != self._never:
                index.never_suggest(never_suggested.covered(db))
                self._never = never
            if (texts := (documents.last_key(db), examples.texts_removed(db))) != self._sampled_at:
                index.sample = documents.latest_terms(db, SAMPLE)
                self._sampled_at = texts
        return index

    def embeddings(self, encoder: str) -> Embeddings | None:
        """The same as long as the encoder is, since it takes seconds to load."""
        if encoder != (self._embeddings.name if self._embeddings else ""):
            self._embeddings = Embeddings(encoder, self._data.cache) if encoder else None
        return self._embeddings

    def _read(self, document_id: str) -> Document | None:
        with self._data.store.read() as db:
            return documents.get(db, document_id)

    def _overflows(self, db: Database, index: CorpusIndex) -> bool:
        """Whether following the changes could pass the limit by enough to choose afresh."""
        return index.count() + totals.finished_since(db, self._revision) > _SLACK * self._limit
