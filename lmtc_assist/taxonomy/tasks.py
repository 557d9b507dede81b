"""Taxonomy-Aware Tasks (TATs): Definition 3.6 of the TAMLEC paper."""

from dataclasses import dataclass

from lmtc_assist.taxonomy.graph import ROOT, Taxonomy


@dataclass(frozen=True, slots=True)
class Task:
    """A concept and everything below it. Tasks overlap where a concept has several parents."""

    root: str
    """`ROOT` for the single task of a flat vocabulary."""
    concepts: frozenset[str]
    width: int
    """The most children that any member has (Definition 3.5, on the stated parents)."""
    depth: int
    """The number of steps on the longest path down from the root."""


def find_tasks(taxonomy: Taxonomy, level: int = 1) -> list[Task]:
    """Split a taxonomy into its tasks.

    Level 1 is the definition itself. Each further level first sets the top grouping nodes
    aside, so that EuroVoc gives its domains at level 1 and its microthesauri at level 2.
    """
    if taxonomy.is_flat:
        return [Task(ROOT, frozenset(c.id for c in taxonomy), len(taxonomy), 1)]
    above = {ROOT}
    roots = _below(taxonomy, above)
    if len(roots) == 1:  # The taxonomy has a root of its own, which belongs to no task.
        above.update(roots)
        roots = _below(taxonomy, above)
    for _ in range(level - 1):
        above.update(r for r in roots if not taxonomy[r].assignable and taxonomy.children(r))
        roots = _below(taxonomy, above)

    width: dict[str, int] = {}
    depth: dict[str, int] = {}
    for node in reversed(taxonomy.top_down()):
        if children := taxonomy.children(node):
            width[node] = max(len(children), *(width.get(child, 0) for child in children))
            depth[node] = 1 + max(depth.get(child, 0) for child in children)
    tasks = []
    for root in roots:
        members = frozenset(taxonomy.descendants(root) | {root})
        tasks.append(Task(root, members, width.get(root, 0), depth.get(root, 0)))
    return tasks


def _below(taxonomy: Taxonomy, above: set[str]) -> list[str]:
    """The most general concepts outside `above`, less branches that are wholly retired.

    A concept with another parent outside `above` is no root: its task would lie inside that
    parent's, against condition 2.
    """
    return [
        c.id
        for c in taxonomy
        if c.id not in above
        and above.issuperset(c.parents)
        and not (c.retired and all(taxonomy[d].retired for d in taxonomy.descendants(c.id)))
    ]
