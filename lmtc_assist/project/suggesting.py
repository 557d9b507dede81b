"""Keep a suggester in step with a project, whichever process changes it."""

import threading
from collections.abc import Iterable, Iterator
from itertools import islice

from lmtc_assist.documents import Document
from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import documents, log
from lmtc_assist.suggest.engine import Request, Suggester, Suggestion
from lmtc_assist.suggest.knowledge import Hidden, Knowledge

_BOILERPLATE_SAMPLE = 2_000
_BATCH = 64


class Suggesting:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._lock = threading.Lock()
        self._knowledge: Knowledge | None = None
        self._suggester: Suggester | None = None
        self._revision = 0
        self._sampled_at = 0

    @property
    def ready(self) -> bool:
        """Whether the indexes are built, which takes seconds for a large project."""
        return self._suggester is not None

    def current(self) -> Suggester:
        """The suggester, knowing every document that has been finished so far."""
        with self._lock:
            knowledge = self._learn()
            if self._suggester is None or self._suggester.knowledge is not knowledge:
                self._suggester = Suggester(knowledge)
            return self._suggester

    def suggest(
        self, records: Iterable[Document], request: Request, hidden: Hidden | None = None
    ) -> Iterator[tuple[Document, list[Suggestion]]]:
        """Stream suggestions for documents whose known labels are concept ids."""
        suggester, waiting = self.current(), iter(records)
        while batch := list(islice(waiting, _BATCH)):
            yield from zip(batch, suggester.suggest(batch, request, hidden), strict=True)

    def _learn(self) -> Knowledge:
        taxonomy = self._data.release.taxonomy
        if self._knowledge is None or self._knowledge.taxonomy is not taxonomy:
            self._knowledge = Knowledge(taxonomy, self._data.language)
            self._revision = self._sampled_at = 0
        with self._data.store.read() as db:
            if (revision := log.latest(db)) != self._revision:
                self._knowledge.learn(documents.indexed_since(db, self._revision))
                self._revision = revision
            if (added := documents.last_key(db)) > self._sampled_at * 1.1:
                self._knowledge.learn_boilerplate(documents.latest_terms(db, _BOILERPLATE_SAMPLE))
                self._sampled_at = added
        return self._knowledge
