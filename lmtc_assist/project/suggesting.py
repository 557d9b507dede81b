"""Keep a suggester in step with a project, whichever process changes it."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.live_index import LiveIndex
from lmtc_assist.project.versions import Versions
from lmtc_assist.suggest.bulk import rank_all
from lmtc_assist.suggest.engine import Request, Suggester, Suggestion
from lmtc_assist.suggest.knowledge import Hidden, Knowledge
from lmtc_assist.suggest.version import load_version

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
        self._index = LiveIndex(data, self._forget_texts)
        self._loading = threading.Lock()
        self._loaded: _Loaded | None = None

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
        knowledge = self._index.current()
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

    def _forget_texts(self) -> None:
        if loaded := self._loaded:
            loaded.suggester.forget()
