"""The multilingual encoder: what a project misses without it, and its download."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from lmtc_assist.errors import StorageError, UnavailableError, UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.progress import OnProgress, no_progress
from lmtc_assist.project.settings import Settings
from lmtc_assist.project.suggestions.live_index import LiveIndex
from lmtc_assist.suggest import embedded_corpus
from lmtc_assist.suggest.embedded_corpus import EmbeddedCorpus
from lmtc_assist.suggest.embeddings import ENCODER
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.multilingual import needs_encoder
from lmtc_assist.text.languages import language_name

OFFER = "Download the multilingual encoder (480 MB, from huggingface.co)? No text is sent."
_COMMAND = "`lmtc-assist encoder PROJECT` downloads the multilingual encoder, which does better."


class Lack(NamedTuple):
    """Why the documents of a language get worse suggestions than they could."""

    message: str
    offer: bool = False
    """Whether to offer the download: it has been neither declined nor begun."""
    preparing: bool = False


class Encoder:
    without_waiting = staticmethod(embedded_corpus.without_waiting)
    """For a page, around a call of `suggest`."""

    def __init__(self, data: ProjectData, index: LiveIndex) -> None:
        self.ask: Callable[[str], bool] | None = None
        """Puts the offer to the user of a long `suggest`. Without it, they are only warned."""
        self.progress: OnProgress = no_progress
        """Told of the embedding that a long `suggest` has to do first."""
        self._settings, self._index = Settings(data), index
        self._downloading = threading.Lock()
        self._failure = ""

    def download(self, progress: OnProgress = no_progress) -> None:
        """Fetch it unless it is here, and embed the labels and the latest finished documents."""
        if not self._settings.get().multilingual_encoder:
            self._settings.change(multilingual_encoder=ENCODER)
        index = self._index.current()
        assert index.embeddings
        progress("Downloading the encoder", 0, None)
        try:
            index.embeddings.download()
        except UnavailableError as error:
            raise UserError(
                f"{error} Copy it from another machine, and name its folder in the setting "
                "multilingual_encoder."
            ) from error
        self._embed(index, progress)

    def start_download(self) -> None:
        """On a thread. `lack` tells how it goes."""
        if self._downloading.acquire(blocking=False):
            self._failure = ""
            threading.Thread(target=self._download_apart, daemon=True).start()

    def decline(self) -> None:
        """Use no encoder in this project, and offer none again. `download` takes that back."""
        self._settings.change(multilingual_encoder="")

    def lack(self, index: CorpusIndex, language: str) -> Lack | None:
        if not needs_encoder(index, language):
            return None
        embeddings, missed = index.embeddings, _missed(index, language)
        corpus = index.signal(EmbeddedCorpus)
        if self._downloading.locked() or corpus.prepare():
            return Lack(f"{missed} The multilingual encoder is being prepared.", preparing=True)
        if embeddings is None:
            return None if index.has_names(language) else Lack(missed)
        if embeddings.available:
            return None
        return Lack(f"{missed} {self._failure or embeddings.failure or ''}".strip(), offer=True)

    def prepare(self, index: CorpusIndex, language: str, warn: Callable[[str], None]) -> None:
        """Before a long `suggest` meets its first document in a language."""
        if not needs_encoder(index, language):
            return
        self._embed(index, self.progress)
        if not (lack := self.lack(index, language)):
            return
        if not (lack.offer and self.ask):
            warn(f"{lack.message} {_COMMAND}")
        elif self.ask(f"{lack.message}\n{OFFER}"):
            self.download(self.progress)
        else:
            with suppress(StorageError):
                self.decline()
            index.embeddings = None

    def _embed(self, index: CorpusIndex, progress: OnProgress) -> None:
        if embeddings := index.embeddings:
            embeddings.report = lambda own: progress(own.phase, own.step, own.steps)
            try:
                index.signal(EmbeddedCorpus).current()
            finally:
                embeddings.report = lambda _: None

    def _download_apart(self) -> None:
        try:
            self.download()
        except UserError as error:
            self._failure = str(error)
        finally:
            self._downloading.release()


def _missed(index: CorpusIndex, language: str) -> str:
    if not index.has_names(language):
        return (
            f"The taxonomy has no labels in {language_name(language)}, so only names that are "
            f"spelled much as in {language_name(index.language)} are found."
        )
    lacked = (own for own in index.other_languages(language) if not index.has_names(own))
    others = " and ".join(map(language_name, lacked))
    return f"Finished documents in {others} do little for those in {language_name(language)}."
