"""What one document teaches: its decisions, as steps to take and paths to avoid."""

from collections.abc import Collection
from dataclasses import dataclass

from lmtc_assist.documents import Document
from lmtc_assist.models.tamlec.space import LabelSpace, Path


@dataclass(frozen=True, slots=True)
class Example:
    done: bool
    """Whether all that is not accepted is known not to apply."""
    accepted: list[Path]
    rejected: list[Path]
    tasks: frozenset[str]
    """The tasks relevant to the accepted paths: those that hold a concept of one."""

    @classmethod
    def of(cls, document: Document, space: LabelSpace) -> "Example":
        accepted = space.paths(document.accepted)
        refused = sorted(set(document.rejected).difference(document.accepted))
        rejected = [path for concept in refused for path in space.paths([concept])]
        tasks = frozenset(task for path in accepted for task in space.tasks_of(path[-1]))
        return cls(document.done, accepted, rejected, tasks)

    def concepts(self) -> set[str]:
        return {concept for path in (*self.accepted, *self.rejected) for concept in path}

    def taken(self, space: LabelSpace) -> dict[Path, set[int]]:
        """The true options after each prefix of the accepted paths."""
        taken: dict[Path, set[int]] = {}
        for path in self.accepted:
            for prefix, option in moves(path, space):
                taken.setdefault(prefix, set()).add(option)
        return taken


def moves(path: Path, space: LabelSpace) -> list[tuple[Path, int]]:
    """Each prefix of a path that leaves a choice, with the option that the path takes."""
    found = [(path[:depth], space.step(path[depth])) for depth in range(1, len(path))]
    if space.taxonomy[path[-1]].offered and space.options(path[-1]):
        found.append((path, space.end(path[-1])))
    return found


def concepts_taught(examples: Collection[Example]) -> set[str]:
    return {concept for example in examples for concept in example.concepts()}
