"""Keep the indexes of names and documents in step with a project, whoever changes it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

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


@dataclass
class Built:
    """An index, and the state of the project that it has caught up with."""

    index: CorpusIndex
    revision: int
    limit: int
    sampled_at: tuple[int, int] | None = None
    blocks: list[blocked_phrases.Block] = field(default_factory=list)
    never: dict[str, bool] = field(default_factory=dict)


class LiveIndex:
    def __init__(self, data: ProjectData, on_deletion: Callable[[], None]) -> None:
        self._data = data
        self._on_deletion = on_deletion
        self._lock = threading.Lock()
        self._built: Built | None = None
        self._embeddings: Embeddings | None = None

    @property
    def is_outgrown(self) -> bool:
        """Whether its documents should be chosen afresh, to keep to the learning limit."""
        with self._data.store.read() as db:
            return self._built is not None and self._is_outgrown(db, self._built)

    @property
    def is_built(self) -> bool:
        """Whether there is one for the present taxonomy."""
        return self._usable() is not None

    def current(self) -> CorpusIndex:
        """With every decision so far. One that `is_outgrown` serves on until it is replaced."""
        with self._lock:
            if (built := self._usable()) is None:
                built = self._built = self.build()
            return self.catch_up(built)

    def if_ready(self) -> CorpusIndex | None:
        """`current`, unless the index must first be built, or has much to catch up on."""
        if (built := self._usable()) is None:
            return None
        with self._data.store.read() as db:
            if examples.count_changed(db, built.revision) > _FEW_CHANGES:
                return None
        return self.current()

    def build(self) -> Built:
        """A new index, which no request sees before `replace`."""
        release = self._data.release
        index = CorpusIndex(release.taxonomy, self._data.language)
        index.system = release.system  # With the lexicon that search has too.
        with self._data.store.read() as db:
            limit = settings.read(db).learning_limit
            index.learn(examples.indexed(db, limit, self._read))
            return Built(index, log.latest(db), limit)

    def replace(self, built: Built) -> None:
        with self._lock:
            self._built = built

    def catch_up(self, built: Built) -> CorpusIndex:
        index = built.index
        with self._data.store.read() as db:
            if (revision := log.latest(db)) != built.revision:
                changed = list(examples.changed_since(db, built.revision, self._read))
                index.learn(changed)
                if any(not len(document.terms) for document in changed):
                    self._on_deletion()  # A deleted document comes with no terms.
            built.revision, index.edits = revision, self._data.edits
            index.embeddings = self.embeddings(settings.read(db).multilingual_encoder)
            if (blocks := blocked_phrases.every(db)) != built.blocks:
                index.blocked = blocking.by_concept(blocks, self._data.language)
                built.blocks = blocks
            if (never := never_suggested.marked(db)) != built.never:
                index.never_suggest(never_suggested.covered(db))
                built.never = never
            if (texts := (documents.last_key(db), examples.texts_removed(db))) != built.sampled_at:
                index.sample = documents.latest_terms(db, SAMPLE)
                built.sampled_at = texts
        return index

    def embeddings(self, encoder: str) -> Embeddings | None:
        """The same as long as the encoder is, since it takes seconds to load."""
        if encoder != (self._embeddings.name if self._embeddings else ""):
            self._embeddings = Embeddings(encoder, self._data.cache) if encoder else None
        return self._embeddings

    def _usable(self) -> Built | None:
        built = self._built
        return built if built and built.index.taxonomy is self._data.release.taxonomy else None

    def _read(self, document_id: str) -> Document | None:
        with self._data.store.read() as db:
            return documents.get(db, document_id)

    def _is_outgrown(self, db: Database, built: Built) -> bool:
        count = built.index.count() + totals.finished_since(db, built.revision)
        return settings.read(db).learning_limit != built.limit or count > _SLACK * built.limit
