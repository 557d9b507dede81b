"""Check a set of labels against the rules of the project's current taxonomy."""

from collections.abc import Sequence

from lmtc_assist.project.data import ProjectData
from lmtc_assist.rules import Checker, Finding, Note


class Checks:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._checker: Checker | None = None

    @property
    def is_icd(self) -> bool:
        """Whether the taxonomy is an ICD-10-CM tabular list."""
        return self._current().is_icd

    def warnings(self, labels: Sequence[str], principal: str | None = None) -> list[Finding]:
        """What is amiss in these labels, given in the coder's order."""
        return self._current().warnings(labels, principal)

    def notes(self, concept: str) -> list[Note]:
        """The notes in force at a concept: its own, then those of each ancestor."""
        return self._current().notes(concept)

    def sided(self, concept: str, side: str) -> str | None:
        """The same code for "left", "right" or "bilateral", unless it states that side itself."""
        return self._current().sided(concept, side)

    def _current(self) -> Checker:
        taxonomy, checker = self._data.release.taxonomy, self._checker
        if checker is None or checker.taxonomy is not taxonomy:
            checker = self._checker = Checker(taxonomy)
        return checker
