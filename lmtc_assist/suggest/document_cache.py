"""Keep what was worked out from the latest decided documents, which every start would repeat."""

import json
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from lmtc_assist.cache import Cache, short_hash
from lmtc_assist.documents import Document
from lmtc_assist.text import Indexed

READINGS = "document-readings"
"""The folder in a cache. It is derived from texts, so deleting any document empties it."""

_FEWEST_SAVED = 20


class DocumentCache:
    """One kind of result, as a JSON value for each document. Not safe to share between threads."""

    def __init__(self, cache: Cache, name: str, depends_on: object) -> None:
        """`depends_on` is all that decides a result besides the document and the taxonomy."""
        self._file = cache.folder and cache.folder / READINGS / f"{name}.json"
        self._key = short_hash(f"{cache.key} {depends_on!r}") if self._file else ""
        self._known: dict[str, Any] | None = None
        self._unsaved = 0

    def results(
        self, examples: Sequence[Indexed], work: Callable[[Indexed, Document], Any]
    ) -> list[tuple[Indexed, Any]]:
        """For each of them that still exists. Those of other documents are forgotten."""
        known = self._load() if self._known is None else self._known
        found = {}
        for example in examples:
            if (key := _key(example)) in known:
                found[key] = example, known[key]
            elif document := example.read(example.id):
                found[key] = example, work(example, document)
                self._unsaved += 1
        self._known = {key: result for key, (_, result) in found.items()}
        if self._unsaved >= _FEWEST_SAVED:
            self._unsaved = 0
            with suppress(OSError):
                self._save([example for example, _ in found.values()])
        return list(found.values())

    def forget(self, changed: Sequence[Indexed]) -> None:
        for example in changed if self._known else ():
            (self._known or {}).pop(_key(example), None)

    def _load(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            if self._file:
                return dict(json.loads(self._file.read_bytes())[self._key])
        return {}

    def _save(self, examples: Sequence[Indexed]) -> None:
        if not self._file:
            return
        for folder in reversed(self._file.parents[:2]):
            folder.mkdir(exist_ok=True)
        partial = self._file.with_name(f"{uuid.uuid4().hex}.partial")
        try:
            partial.write_text(json.dumps({self._key: self._known}), encoding="utf-8")
            partial.replace(self._file)
        finally:
            partial.unlink(missing_ok=True)
        # A deletion that emptied the folder while they were being read must not be undone.
        for example in examples:
            if not (now := example.read(example.id)) or now.fingerprint != example.fingerprint:
                self._file.unlink(missing_ok=True)


def _key(example: Indexed) -> str:
    about = example.id, example.fingerprint, example.revision, example.language
    return short_hash(repr((*about, example.done, example.accepted, example.rejected)))
