"""Check a set of labels against the rules of the project's current taxonomy."""

from collections.abc import Sequence

from lmtc_assist.project.data import ProjectData
from lmtc_assist.systems import Finding, Note


class Checks:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def warnings(self, labels: Sequence[str], principal: str | None = None) -> list[Finding]:
        """What is amiss in these labels, given in the coder's order."""
        return self._data.release.system.warnings(labels, principal)

    def notes(self, concept: str) -> list[Note]:
        """The notes in force at a concept: its own, then those of each ancestor."""
        return self._data.release.system.notes(concept)
