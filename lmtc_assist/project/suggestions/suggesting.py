"""Keep a suggester in step with a project, whichever process changes it."""

import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.jobs import checksums
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.reading import Warn
from lmtc_assist.project.suggestions.encoder import Encoder
from lmtc_assist.project.suggestions.live_index import LiveIndex
from lmtc_assist.project.training.versions import REMEDY, Versions
from lmtc_assist.suggest.bulk import rank_all
from lmtc_assist.suggest.engine import Request, Suggester, Suggestion
from lmtc_assist.suggest.index import CorpusIndex, Hidden
from lmtc_assist.text.languages import language_name, language_of, load_identifier, with_language

_CARRYING_ON = "Suggestions come from names and similar documents until you roll back or train."
_QUIET_SECONDS = 10
"""Importing torch holds up other threads, so models with no weight load in a pause."""


def unlearned(language: str) -> str:
    return (
        f"The model has not learned {language_name(language)}, so it is left out for documents in "
        "that language."
    )


@dataclass
class _Loaded:
    suggester: Suggester
    active: str | None
    """The version that was to be loaded."""
    failure: str | None = None
    files: dict[str, checksums.Stamp] | None = None
    """Of a version that failed, so that it is tried again once they are mended."""
    is_warm: bool = False
    has_engines: bool = False


class Suggesting:
    def __init__(self, data: ProjectData) -> None:
        self.processes = 1
        """How many share a long `suggest`. More than one is safe only with no other threads."""
        self._data = data
        self._versions = Versions(data)
        self._index = LiveIndex(data, self._forget_texts)
        self.encoder = Encoder(data, self._index)
        self._loading = threading.Lock()
        self._loaded: _Loaded | None = None
        self._asked = 0.0

    @property
    def ready(self) -> bool:
        """Whether the indexes are built and the active model is loaded, which takes seconds."""
        return self._loaded is not None and self._is_latest(
            self._loaded, self._versions.active_name()
        )

    @property
    def in_use(self) -> bool:
        """Whether the indexes have ever been built."""
        return self._loaded is not None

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

    @property
    def fault(self) -> str | None:
        """Why the active version cannot be used, as far as is known without loading it."""
        loaded, active = self._loaded, self._versions.active_name()
        failure = loaded.failure if loaded and self._is_latest(loaded, active) else None
        return failure or self._versions.damage(active)

    @property
    def demotes_absent(self) -> bool | None:
        """What the setting `demote_absent` comes to, or None if that would mean waiting."""
        return self.current(wait=False).demotes() if self.ready_index() else None

    def current(self, wait: bool = True) -> Suggester:
        """The suggester for Review, knowing what was decided up to this moment.

        If the active model cannot be loaded it has none, and `notes` says so. Without `wait`,
        the old version or index serves until `preload` has made the new one ready.
        """
        return self._current(wait).suggester

    def ready_index(self) -> CorpusIndex | None:
        """The index with every decision so far, or None if that would mean waiting."""
        loaded = self._loaded
        index = self._index.if_ready() if loaded else None
        return index if loaded and loaded.suggester.index is index else None

    def intact(self) -> Suggester:
        """The suggester with the active model, or else a UserError."""
        loaded = self._current(wait=True)
        if fault := loaded.failure or self._versions.damage(loaded.active):
            raise UserError(f"{fault} {REMEDY}")
        return loaded.suggester

    def load(self, intact: bool = False) -> None:
        """Build the indexes and load the active model now. With `intact`, its fault is raised."""
        with ThreadPoolExecutor(1) as beside:
            beside.submit(load_identifier)  # It is mostly decompression, which another core can do.
            if intact:
                self.intact()
            else:
                self.current()

    def trained_on(self) -> set[str]:
        """The fingerprints of the texts that the active model learned."""
        self.intact()
        return self._versions.trained_on(self.version)

    def preload(self) -> None:
        """If suggestions are in use, do ahead of the next request all that it would wait for.

        A newly activated version, or an index that replaces an outgrown one, takes over when ready.
        Only a request that comes right after a change of the taxonomy must wait for the new index.
        """
        if not self.in_use:
            return
        if not self.ready or not self._index.is_built or self._index.is_outgrown:
            self._current(wait=True, warm=True)
        if (loaded := self._loaded) is None:
            return
        if not loaded.is_warm:
            loaded.is_warm = True
            loaded.suggester.warm_up()
        if not loaded.has_engines and time.monotonic() - self._asked > _QUIET_SECONDS:
            loaded.has_engines = True
            with suppress(UserError):  # Whoever chooses that engine meets the same error.
                loaded.suggester.load_engines()

    def suggest(
        self,
        records: Iterable[Document],
        request: Request,
        hidden: Hidden | None = None,
        warn: Warn = warnings.warn,
    ) -> Iterator[tuple[Document, list[Suggestion]]]:
        """Stream suggestions for documents whose known labels are concept ids."""
        suggester = self.intact()
        for note in suggester.notes:
            warn(note)
        rank = partial(suggester.suggest, request=request, hidden=hidden)
        yield from rank_all(rank, self._in_languages(suggester, records, warn), self.processes)

    def _in_languages(
        self, suggester: Suggester, records: Iterable[Document], warn: Warn
    ) -> Iterator[Document]:
        """Each stating its language. What a language needs is done once, before any fork."""
        index, met = suggester.index, set()
        for record in records:
            document = with_language(record, index.language)
            if (language := language_of(document, index.language)) not in met:
                met.add(language)
                self.encoder.prepare(index, language, warn)
                if not suggester.has_learned(language):
                    warn(unlearned(language))
            yield document

    def _current(self, wait: bool, warm: bool = False) -> _Loaded:
        loaded = self._loaded
        if wait or not loaded or loaded.suggester.index is not self._index.current():
            with self._loading:
                built = self._index.build() if wait and self._index.is_outgrown else None
                index = self._index.catch_up(built) if built else self._index.current()
                loaded, active = self._loaded, self._versions.active_name()
                fits = loaded and loaded.suggester.index is index
                if not loaded or not fits or not self._is_latest(loaded, active):
                    loaded = self._load(active, index)
                    if warm:
                        loaded.suggester.warm_up()
                    if built:
                        self._index.replace(built)
                    self._loaded = loaded
            self._index.current()  # With what was decided meanwhile.
        self._asked = time.monotonic()
        loaded.suggester.demote_absent = settings.Settings(self._data).get().demote_absent
        return loaded

    def _is_latest(self, loaded: _Loaded, active: str | None) -> bool:
        return loaded.active == active and (
            not loaded.failure or loaded.files == self._files(active)
        )

    def _load(self, name: str | None, index: CorpusIndex) -> _Loaded:
        files = self._files(name)
        try:
            return _Loaded(self._versions.load(name, index), name)
        except UserError as error:
            return _Loaded(self._versions.load(None, index), name, str(error), files)

    def _files(self, name: str | None) -> dict[str, checksums.Stamp] | None:
        with suppress(OSError):
            return checksums.stamps(self._versions.folder / name) if name else None
        return None

    def _forget_texts(self) -> None:
        if loaded := self._loaded:
            loaded.suggester.forget()
