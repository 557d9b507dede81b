"""Look for labels that finished documents probably lack."""

from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.suggesting import Suggesting
from lmtc_assist.store import findings


class Audit:
    def __init__(self, data: ProjectData, suggesting: Suggesting) -> None:
        self._data = data
        self._suggesting = suggesting

    def queue(self, limit: int = 1) -> list[str]:
        """Finished documents with a label probably missing, likeliest first."""
        with self._data.store.read() as db:
            return findings.queue(db, limit)

    def missing(self, document_id: str) -> list[tuple[str, float]]:
        """A document's findings, best first. One goes when its concept is accepted or rejected."""
        with self._data.store.read() as db:
            return findings.of_document(db, document_id)

    def count(self) -> int:
        """The number of documents in the queue."""
        with self._data.store.read() as db:
            return findings.count(db)
