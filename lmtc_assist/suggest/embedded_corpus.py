"""The multilingual vectors of a project's labels, and of its latest finished documents."""

import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from lmtc_assist.errors import UnavailableError
from lmtc_assist.suggest.arrays import Rows
from lmtc_assist.suggest.embeddings import Embeddings, Vectors
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.text import Indexed

LATEST = 2_000
"""How many finished documents are embedded. Each takes some 30 ms of a core, once."""

_OPENING = 700
_IN_A_MOMENT = 5
_waits = ContextVar("waits", default=True)


@contextmanager
def without_waiting() -> Iterator[None]:
    """Inside this, vectors that would take long are made on a thread, and count once they exist."""
    token = _waits.set(False)
    try:
        yield
    finally:
        _waits.reset(token)


def opening(title: str, text: str) -> str:
    """What is embedded of a document."""
    return " ".join(". ".join(filter(None, (title, text[:_OPENING]))).split())


class Embedded(NamedTuple):
    embeddings: Embeddings
    rows: Rows
    """The concepts whose labels have a vector, ascending."""
    labels: Vectors
    documents: Sequence[Indexed]
    vectors: Vectors
    """Of those documents."""


class EmbeddedCorpus:
    """Nothing is embedded until it is asked for. Safe to share between threads."""

    def __init__(self, index: CorpusIndex) -> None:
        self._index = index
        self._made: Embedded | None = None
        self._finished: set[str] = set()
        self._changes = self._made_at = 0
        self._making = threading.Lock()
        self._thread: threading.Thread | None = None

    def prepare(self) -> bool:
        """Have a thread make the first vectors, if they can be. Says whether that goes on."""
        with without_waiting():
            return self.current() is None and self._is_apart()

    def _is_apart(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def update(self, examples: Sequence[Indexed]) -> None:
        """A decision on an open document changes nothing here."""
        finished = {document.id for document in examples if document.done}
        self._changes += bool(finished) or any(d.id in self._finished for d in examples)
        self._finished.difference_update(document.id for document in examples)
        self._finished |= finished

    def current(self) -> Embedded | None:
        """None without an encoder, and while a caller that does not wait has nothing yet."""
        embeddings = self._index.embeddings
        if embeddings is None or not embeddings.available:
            return None
        made = self._made if self._made and self._made.embeddings is embeddings else None
        if made and self._made_at == self._changes:
            return made
        is_quick = made and not self._making.locked() and self._lacking(made) <= _IN_A_MOMENT
        if is_quick or _waits.get():
            return self._make(embeddings)
        if not self._is_apart():
            self._thread = threading.Thread(target=self._make, args=[embeddings], daemon=True)
            self._thread.start()
        return made and _still_finished(made, self._index)

    def _lacking(self, made: Embedded) -> int:
        return len(set(map(_key, self._latest())).difference(map(_key, made.documents)))

    def _latest(self) -> list[Indexed]:
        return nlargest(LATEST, self._index.finished(), key=lambda d: (d.revision, d.fingerprint))

    def _make(self, embeddings: Embeddings) -> Embedded | None:
        with self._making, suppress(UnavailableError):
            changes, documents = self._changes, self._latest()
            made = self._made if self._made and self._made.embeddings is embeddings else None
            rows, labels = (made.rows, made.labels) if made else self._labels(embeddings)
            known = dict(zip(map(_key, made.documents), made.vectors, strict=True)) if made else {}
            keys = list(map(_key, documents))
            new = {key: d for key, d in zip(keys, documents, strict=True) if key not in known}
            known |= embeddings.documents(list(new), lambda key: _opening_of(new[key]))
            vectors = np.array([known[key] for key in keys], np.float32)
            vectors = vectors.reshape(len(keys), labels.shape[1])
            self._made = Embedded(embeddings, rows, labels, documents, vectors)
            self._made_at = changes
            return self._made
        return None

    def _labels(self, embeddings: Embeddings) -> tuple[Rows, Vectors]:
        concepts, vectors = embeddings.labels(self._index.taxonomy)
        order = np.argsort(rows := self._index.rows(concepts))
        return rows[order], vectors[order]


def _key(document: Indexed) -> str:
    """The terms tell two titles of one text apart."""
    return f"{document.fingerprint}{zlib.crc32(document.terms.tobytes()):08x}"


def _opening_of(example: Indexed) -> str:
    document = example.read(example.id)
    return opening(document.title, document.text) if document else ""


def _still_finished(made: Embedded, index: CorpusIndex) -> Embedded:
    """Less the documents that were corrected, reopened or deleted since."""
    current = set(map(id, index.finished()))
    kept = [n for n, document in enumerate(made.documents) if id(document) in current]
    return made._replace(documents=[made.documents[n] for n in kept], vectors=made.vectors[kept])
