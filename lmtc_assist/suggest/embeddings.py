"""A project's multilingual sentence encoder, and the vectors that are kept in its cache."""

import threading
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.errors import UnavailableError
from lmtc_assist.models.base import Progress
from lmtc_assist.models.embedded_concepts import broadest
from lmtc_assist.taxonomy import Taxonomy

if TYPE_CHECKING:
    from lmtc_assist.models.vectors import SentenceEncoder

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DOCUMENT_VECTORS = "document-vectors"
"""The folder in a cache. It is derived from texts, so deleting any document removes it."""

Vectors = NDArray[np.float32]

_MOST_TOKENS = 96
_LABEL_CHARACTERS = 600_000
_MOST_KEPT = 6_000
_FEWEST_SAVED = 20
_READING = "Embedding finished documents"


class Embeddings:
    """Only `download` asks the hub for anything. Safe to share between threads."""

    def __init__(self, name: str, cache: Path | None, device: str = "cpu") -> None:
        """`name` is a hub name or a folder."""
        self.name, self._cache, self._device = name, cache, device
        self.report: Callable[[Progress], None] = lambda _: None
        self.failure: str | None = None
        """Why a model that is on this machine could not be loaded."""
        self._encoder: SentenceEncoder | None = None
        self._is_here = False
        self._lock = threading.Lock()

    @property
    def available(self) -> bool:
        if not self._is_here:
            self._is_here = _is_on_this_machine(self.name)
        return self._is_here and not self.failure

    def download(self) -> None:
        """Raises UnavailableError."""
        self.failure = None
        self._load(download=True)
        self._is_here = True

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._load().embed(texts)

    def labels(self, taxonomy: Taxonomy) -> tuple[list[str], Vectors]:
        """Of the broadest concepts, if the labels of all would take too long."""
        encoder = self._load()
        from lmtc_assist.models.vectors import cached_vectors

        concepts = broadest(taxonomy, _LABEL_CHARACTERS)
        labels = [taxonomy[concept].label for concept in concepts]
        return concepts, cached_vectors(
            labels, self.name, self._cache, lambda: encoder, self.report
        )

    def documents(self, keys: Sequence[str], read: Callable[[str], str]) -> dict[str, Vectors]:
        """`read` gives the text of a key that the cache lacks, or none if it has been deleted."""
        kept = self._kept() if len(keys) > 1 else {}
        if new := [key for key in keys if key not in kept]:
            vectors = self._load().embed(
                list(map(read, new)), lambda done: self.report(Progress(_READING, done, len(new)))
            )
            found = dict(zip(new, vectors.astype(np.float16), strict=True))
            if len(new) >= _FEWEST_SAVED:
                staying = {key: vector for key, vector in found.items() if read(key)}
                self._keep(self._kept() | staying)
            kept |= found
        return {key: kept[key].astype(np.float32) for key in keys}

    def _load(self, download: bool = False) -> "SentenceEncoder":
        with self._lock:
            if self._encoder is None:
                from lmtc_assist.models.vectors import SentenceEncoder

                try:
                    self._encoder = SentenceEncoder(
                        self.name, _MOST_TOKENS, self._device, fast=True, download=download
                    )
                except UnavailableError:
                    if not download:
                        self.failure = f"The encoder {self.name} is damaged or incomplete."
                    raise
            return self._encoder

    @property
    def _file(self) -> Path | None:
        name = sha256(self.name.encode()).hexdigest()[:16]
        return self._cache / DOCUMENT_VECTORS / f"{name}.npz" if self._cache else None

    def _kept(self) -> dict[str, NDArray]:
        with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            if self._file:
                with self._file.open("rb") as file, np.load(file) as arrays:
                    return dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
        return {}

    def _keep(self, vectors: Mapping[str, NDArray]) -> None:
        """A file that is cut short is only read as empty."""
        keys = list(vectors)[-_MOST_KEPT:]
        with suppress(OSError):
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                np.savez(self._file, keys=keys, vectors=[vectors[key] for key in keys])


def _is_on_this_machine(name: str) -> bool:
    if Path(name).is_dir():
        return True
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # It is no hub name, but a folder that is gone.
        return isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
    return False
