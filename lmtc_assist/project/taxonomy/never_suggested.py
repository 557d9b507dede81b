"""Keep a concept, or a whole branch, out of every list of suggestions."""

from dataclasses import dataclass

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import never_suggested


@dataclass(frozen=True, slots=True)
class Exclusion:
    """One "never suggest" mark."""

    concept: str
    label: str
    branch: bool
    """Whether it covers every concept below too, including those that a later release adds."""


class NeverSuggested:
    """A concept is named by its id, code or label. Each change returns a message."""

    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def marked(self) -> list[Exclusion]:
        """The latest first."""
        with self._data.store.read() as db:
            marks = never_suggested.marked(db)
        taxonomy = self._data.release.taxonomy
        return [Exclusion(c, taxonomy[c].label, branch) for c, branch in reversed(marks.items())]

    def concepts(self) -> frozenset[str]:
        """The ids of all that the marks cover."""
        with self._data.store.read() as db:
            return never_suggested.covered(db)

    def covering(self, concept: str) -> list[Exclusion]:
        """The marks that keep a concept out: its own, and those of the branches that hold it."""
        release = self._data.release
        concept = release.resolver.resolve(concept)
        above = release.taxonomy.ancestors(concept)
        return [
            m for m in self.marked() if m.concept == concept or (m.branch and m.concept in above)
        ]

    def mark(self, concept: str, branch: bool = False) -> str:
        """It takes the place of any mark that the concept has."""
        release = self._data.release
        found = release.taxonomy[release.resolver.resolve(concept)]
        name = release.system.name(found)
        if not (branch or found.assignable):
            raise UserError(f"{name} only groups other concepts. Mark its branch instead.")
        with self._data.store.write() as db:
            marks = never_suggested.marked(db)
            marks.pop(found.id, None)
            never_suggested.save(db, marks | {found.id: branch})
        if branch:
            return f"Nothing in the branch {name} is suggested any more."
        return f"{name} is no longer suggested."

    def lift(self, concept: str) -> str:
        release = self._data.release
        found = release.taxonomy[release.resolver.resolve(concept)]
        name = release.system.name(found)
        with self._data.store.write() as db:
            marks = never_suggested.marked(db)
            if (branch := marks.pop(found.id, None)) is not None:
                never_suggested.save(db, marks)
        above = [release.system.name(release.taxonomy[m.concept]) for m in self.covering(found.id)]
        if branch is None and above:
            raise UserError(f"{name} has no mark of its own. Lift that of the branch {above[0]}.")
        if branch is None:
            raise UserError(f"{name} is not marked, so there is nothing to lift.")
        if above:
            return f"The mark on {name} is lifted, but that of the branch {above[0]} still holds."
        return f"The mark on {'the branch ' * branch}{name} is lifted."
