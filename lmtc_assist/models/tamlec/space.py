"""The taxonomy as TAMLEC walks it: its tasks, and the options after each concept."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.errors import UserError
from lmtc_assist.taxonomy import Task, Taxonomy, find_tasks
from lmtc_assist.taxonomy.completion import complete_paths

Path = tuple[str, ...]
"""Concept ids from the root of a task downwards."""


class LabelSpace:
    """Numbers the options of a path: `2 * n` steps onto concept n, and `2 * n + 1` ends there.

    The numbers hold for one taxonomy only, and are never saved.
    """

    def __init__(self, taxonomy: Taxonomy, level: int) -> None:
        if taxonomy.is_flat:
            raise UserError(
                "TAMLEC predicts paths through a hierarchy, and this taxonomy is a flat list."
            )
        self.taxonomy = taxonomy
        self.level = level
        self.tasks: dict[str, Task] = {task.root: task for task in find_tasks(taxonomy, level)}
        self.ids = [concept.id for concept in taxonomy]
        self.number = {concept: number for number, concept in enumerate(self.ids)}
        self.above = frozenset(self.ids).difference(*(t.concepts for t in self.tasks.values()))
        """The concepts that belong to no task."""
        self._layers = self._find_layers()
        self._alive = self.leads_to(taxonomy.offered)
        self._options: dict[str, list[int]] = {}
        self._tasks_of: dict[str, list[str]] = {}

    def step(self, concept: str) -> int:
        return 2 * self.number[concept]

    def end(self, concept: str) -> int:
        return 2 * self.number[concept] + 1

    def options(self, concept: str) -> list[int]:
        """What may follow a concept: nothing, or its live children and perhaps the path's end."""
        if concept not in self._options:
            steps = (self.step(child) for child in self.taxonomy.children(concept))
            options = [option for option in steps if self._alive[option]]
            if options and self.taxonomy[concept].offered:
                options.append(self.end(concept))
            self._options[concept] = options
        return self._options[concept]

    def tasks_of(self, concept: str) -> list[str]:
        if concept not in self._tasks_of:
            self._tasks_of[concept] = [r for r, t in self.tasks.items() if concept in t.concepts]
        return self._tasks_of[concept]

    def paths(self, labels: Iterable[str]) -> list[Path]:
        """The labels as paths, less those that are retired, unknown or outside every task."""
        usable = [
            label
            for label in labels
            if label in self.number and label not in self.above and self._is_current(label)
        ]
        return list(complete_paths(self.taxonomy, usable, self.above).values())

    def leads_to(self, concepts: Iterable[str]) -> NDArray[np.bool_]:
        """Which options lie on a path to one of the concepts."""
        marked = np.zeros((len(self.ids), 1), np.float32)
        marked[[self.number[concept] for concept in concepts]] = 1
        return self.spread(marked)[:, 0] > 0

    def spread(self, own: NDArray[np.float32]) -> NDArray[np.float32]:
        """Values of concepts (concepts, n) as values of options (2 * concepts, n).

        To end at a concept has its own value; to step onto it, the best at or below it.
        """
        values = own.repeat(2, axis=0)
        for parents, children in self._layers:
            values[parents] = np.maximum(values[parents], values[children].max(axis=1))
        return values

    def _is_current(self, concept: str) -> bool:
        return bool(self._alive[self.step(concept)]) and not self.taxonomy[concept].retired

    def _find_layers(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Steps onto parents (n,) and onto their children (n, width), lowest parents first."""
        edges = [(self.number[p], n) for n, c in enumerate(self.taxonomy) for p in c.parents]
        parents, children = np.array(sorted(edges), np.intp).reshape(-1, 2).T
        height = np.zeros(len(self.ids), np.intp)
        while (height[parents] <= height[children]).any():
            np.maximum.at(height, parents, height[children] + 1)
        inner, first, counts = np.unique(parents, return_index=True, return_counts=True)
        # Parents of like width go together, so that little is padded. The last child pads.
        widths = 2 ** np.ceil(np.log2(counts)).astype(np.intp)
        layers = []
        for level, width in np.unique(np.stack([height[inner], widths], axis=1), axis=0):
            chosen = (height[inner] == level) & (widths == width)
            places = first[chosen, None] + np.minimum(np.arange(width), counts[chosen, None] - 1)
            layers.append((2 * inner[chosen], 2 * children[places]))
        return layers
