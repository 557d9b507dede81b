"""Where each concept sits, how much it is used, and how the taxonomy splits into tasks."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.taxonomy.tally import Tally
from lmtc_assist.store import usage
from lmtc_assist.store.documents import documents
from lmtc_assist.store.documents.documents import Summary
from lmtc_assist.store.review import log
from lmtc_assist.taxonomy import ROOT, Concept, Task, Taxonomy

__all__ = ["ROOT", "Concept", "Explorer", "Outline", "Task"]
"""With what an outline takes and gives, since a front may not import `taxonomy` itself."""


class Outline:
    """The current concepts of one release, and its tasks at one level."""

    def __init__(self, taxonomy: Taxonomy, tasks: list[Task]) -> None:
        self.taxonomy = taxonomy
        self.tasks = {task.root: task for task in tasks}
        self._sizes: dict[str, tuple[int, int]] = {}
        self._offered = frozenset(taxonomy.offered)
        hidden = {concept.id for concept in taxonomy if concept.retired}
        # A retired concept stays in view while it is the way to a current one.
        for concept in [c for c in taxonomy if not c.retired and not hidden.isdisjoint(c.parents)]:
            hidden -= taxonomy.ancestors(concept.id)
        self._children: dict[str, list[str]] = {}
        for concept in (c for c in taxonomy if c.id not in hidden):
            for parent in concept.parents or (ROOT,):
                self._children.setdefault(parent, []).append(concept.id)
        # Stored order would put every code of a later release after all the older ones.
        for siblings in self._children.values():
            if len(siblings) > 1 and all(taxonomy[c].notation for c in siblings):
                siblings.sort(key=lambda c: taxonomy[c].notation)

    def children(self, concept: str) -> list[str]:
        return self._children.get(concept, [])

    def related(self, concept: str) -> list[str]:
        known = (c for c in dict.fromkeys(self.taxonomy[concept].related) if c in self.taxonomy)
        return [other for other in known if not self.taxonomy[other].retired]

    def successors(self, concept: str) -> list[str]:
        return [heir for heir in self.taxonomy[concept].replaced_by if heir in self.taxonomy]

    def size(self, concept: str) -> int:
        """How many concepts lie below one. Each counts once, however many paths lead to it."""
        return self._measure(concept)[0]

    def offered(self, branch: str) -> int:
        """How many concepts of a branch can be assigned."""
        return self._measure(branch)[1] + (branch in self._offered)

    def _measure(self, concept: str) -> tuple[int, int]:
        if concept not in self._sizes:
            found: set[str] = set()
            level = {concept}
            while level := {c for node in level for c in self._children.get(node, ())} - found:
                found |= level
            self._sizes[concept] = len(found), len(found & self._offered)
        return self._sizes[concept]

    def tasks_of(self, concept: str) -> list[str]:
        """The roots of the tasks that hold a concept."""
        if ROOT in self.tasks or concept == ROOT:
            return [ROOT] if ROOT in self.tasks else []
        above = (concept, *sorted(self.taxonomy.ancestors(concept)))
        return [root for root in above if root in self.tasks]

    @cached_property
    def shared(self) -> dict[str, dict[str, list[str]]]:
        """For each task, the current concepts that it shares with each other task."""
        holders = defaultdict(list)
        if any(len(concept.parents) > 1 for concept in self.taxonomy):
            for task in self.tasks.values():
                for member in task.concepts:
                    holders[member].append(task.root)
        shared: dict[str, dict[str, list[str]]] = {root: {} for root in self.tasks}
        for concept in (c for c in self.taxonomy if not c.retired and c.id in holders):
            roots = holders[concept.id]
            for one, other in ((a, b) for a in roots for b in roots if a != b):
                shared[one].setdefault(other, []).append(concept.id)
        return shared


class Explorer:
    """Keeps an outline and a tally in step with a project. Safe to share between threads."""

    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._lock = threading.Lock()
        self._outline: tuple[object, Outline] | None = None
        self._tally: tuple[int, Tally] | None = None

    def outline(self) -> Outline:
        with self._lock:
            release, level = self._data.release, self._data.task_level
            if self._outline is None or self._outline[0] != (release.number, level):
                outline = Outline(release.taxonomy, release.tasks(level))
                self._outline = (release.number, level), outline
            return self._outline[1]

    def tally(self) -> Tally:
        release = self._data.release
        with self._lock, self._data.store.read() as db:
            number, tally = self._tally or (None, None)
            if tally is None or (number, tally.revision) != (release.number, log.latest(db)):
                tally = Tally(db, release.taxonomy, tally)
                self._tally = release.number, tally
            return tally

    def examples(self, concepts: Iterable[str], limit: int = 4) -> list[Summary]:
        with self._data.store.read() as db:
            return documents.summaries(db, usage.examples(db, concepts, limit))

    def confused_with(self, concept: str, limit: int = 5) -> list[tuple[str, int]]:
        """Concepts accepted where this one was rejected, or the reverse, with how often.

        Two verdicts on one document may be about different things. They count only if a curator
        has swapped the one concept for the other, or the two are neighbours in the taxonomy.
        """
        with self._data.store.read() as db:
            opposed, swapped = usage.opposed(db, concept), usage.swapped(db, concept)
        taxonomy = self._data.release.taxonomy
        near = {concept, *taxonomy[concept].parents}
        found = {
            other: count
            for other, count in sorted(opposed.items())
            if other in swapped
            or other in taxonomy[concept].related
            or not near.isdisjoint((other, *taxonomy[other].parents))
        }
        return Counter(found).most_common(limit)
