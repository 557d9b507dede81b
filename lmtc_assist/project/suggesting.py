"""Keep a suggester in step with a project, whichever process changes it."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.versions import Versions
from lmtc_assist.store import documents, lessons, log, totals
from lmtc_assist.suggest.bulk import rank_all
from lmtc_assist.suggest.engine import Request, Suggester, Suggestion
from lmtc_assist.suggest.knowledge import BOILERPLATE_SAMPLE, Hidden, Knowledge
from lmtc_assist.suggest.version import load_version

_SLACK = 1.25
_CARRYING_ON = "Suggestions come from names and similar documents until you roll back or train."


@dataclass(frozen=True)
class _Loaded:
    suggester: Suggester
    active: str | None
    """The version that was to be loaded."""
    failure: str | None = None


class Suggesting:
    def __init__(self, data: ProjectData) -> None:
        self.processes = 1
        """How many share a long `suggest`. More than one is safe only with no other threads."""
        self._data = data
        self._versions = Versions(data)
        self._learning = threading.Lock()
        self._loading = threading.Lock()
        self._knowledge: Knowledge | None = None
        self._loaded: _Loaded | None = None
        self._revision = 0
        self._limit = 0
        self._sampled_at = 0

    @property
    def ready(self) -> bool:
        """Whether the indexes are built and the active model is loaded, which takes seconds."""
        return self._loaded is not None and self._loaded.active == self._versions.active_name()

    @property
    def version(self) -> str | None:
        """The name of the version that the latest suggester uses."""
        loaded = self._loaded
        return loaded.active if loaded and not loaded.failure else None

    @property
    def notes(self) -> list[str]:
        """What a curator should know about the latest suggester."""
        if (loaded := self._loaded) is None:
            return []
        return [f"{loaded.failure} {_CARRYING_ON}"] if loaded.failure else [*loaded.suggester.notes]

    def current(self, wait: bool = True) -> Suggester:
        """The suggester, with the active model, knowing what was decided up to this moment.

        Without `wait`, the version before a new one serves until `preload` has loaded that.
        """
        with self._learning:
            knowledge = self._learn()
        loaded = self._loaded
        if wait or not loaded or loaded.suggester.knowledge is not knowledge:
            with self._loading:
                loaded, active = self._loaded, self._versions.active_name()
                fits = loaded and loaded.suggester.knowledge is knowledge
                if not loaded or not fits or loaded.active != active:
                    loaded = self._loaded = self._load(active, knowledge)
        loaded.suggester.demote_absent = settings.Settings(self._data).get().demote_absent
        return loaded.suggester

    def preload(self) -> None:
        """Load a newly activated version, if suggestions are in use."""
        if self._loaded and not self.ready:
            self.current()

    def suggest(
        self, records: Iterable[Document], request: Request, hidden: Hidden | None = None
    ) -> Iterator[tuple[Document, list[Suggestion]]]:
        """Stream suggestions for documents whose known labels are concept ids."""
        rank = partial(self.current().suggest, request=request, hidden=hidden)
        yield from rank_all(rank, records, self.processes)

    def _load(self, name: str | None, knowledge: Knowledge) -> _Loaded:
        folder = self._versions.folder / name if name else None
        try:
            return _Loaded(load_version(folder, knowledge), name)
        except UserError as error:
            return _Loaded(load_version(None, knowledge), name, str(error))

    def _learn(self) -> Knowledge:
        taxonomy, knowledge = self._data.release.taxonomy, self._knowledge
        with self._data.store.read() as db:
            revision, limit = log.latest(db), settings.read(db).learning_limit
            if (
                knowledge is None
                or (knowledge.taxonomy is not taxonomy or limit != self._limit)
                or self._overflows(db, knowledge)
            ):
                knowledge = Knowledge(taxonomy, self._data.language)
                knowledge.learn(lessons.indexed(db, limit))
                self._knowledge, self._limit, self._sampled_at = knowledge, limit, 0
            elif revision != self._revision:
                changed = list(lessons.changed_since(db, self._revision))
                knowledge.learn(changed)
                if self._loaded and any(not len(document.terms) for document in changed):
                    self._loaded.suggester.forget()  # A deleted document comes with no terms.
            self._revision = revision
            if (added := documents.last_key(db)) > self._sampled_at * 1.1:
                knowledge.learn_boilerplate(documents.latest_terms(db, BOILERPLATE_SAMPLE))
                self._sampled_at = added
        return knowledge

    def _overflows(self, db: Database, knowledge: Knowledge) -> bool:
        """Whether following the changes could pass the limit by enough to choose afresh."""
        return knowledge.count() + totals.finished_since(db, self._revision) > _SLACK * self._limit
