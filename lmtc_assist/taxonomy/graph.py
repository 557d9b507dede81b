"""The taxonomy as a directed acyclic graph under one root."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from lmtc_assist.cache import Cache
from lmtc_assist.errors import UserError
from lmtc_assist.taxonomy.concept import Concept

if TYPE_CHECKING:
    import networkx as nx

ROOT = ""
"""The virtual node above the top concepts. No concept has an empty id, and no path shows it."""


class Taxonomy:
    """An immutable set of concepts."""

    def __init__(self, concepts: Iterable[Concept], cache: Cache | None = None) -> None:
        """Hold concepts that already form a DAG; `build` takes them as files give them."""
        self._concepts = {concept.id: concept for concept in concepts}
        self.cache = cache or Cache()
        """For what is worked out from these concepts alone."""

    @classmethod
    def build(cls, concepts: Iterable[Concept]) -> tuple["Taxonomy", list[str]]:
        """Make a DAG of any concepts, and say what had to be mended."""
        by_id: dict[str, Concept] = {}
        for concept in concepts:
            if by_id.setdefault(concept.id, concept) != concept:
                raise UserError(f"Two different concepts have the id {concept.id!r}.")
        if not by_id:
            raise UserError("The taxonomy has no concepts.")
        if ROOT in by_id:
            raise UserError(f"The concept {by_id[ROOT].label!r} has an empty id.")
        warnings = _drop_missing_parents(by_id)
        if len((taxonomy := cls(by_id.values())).top_down()) < len(by_id):
            warnings += _break_cycles(by_id)
            taxonomy = cls(by_id.values())
        return taxonomy, warnings

    def __len__(self) -> int:
        return len(self._concepts)

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts.values())

    def __contains__(self, concept_id: object) -> bool:
        return concept_id in self._concepts

    def __getitem__(self, concept_id: str) -> Concept:
        return self._concepts[concept_id]

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        """Edges point from parent to child. The methods here walk faster without building it."""
        return _digraph(self)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for concept in self:
            for parent in concept.parents or (ROOT,):
                children.setdefault(parent, []).append(concept.id)
        return children

    @cached_property
    def languages(self) -> frozenset[str]:
        """Those into which any label is translated."""
        return frozenset(code for concept in self for code in concept.translations)

    @cached_property
    def usual_languages(self) -> frozenset[str]:
        """Those into which most of the offered concepts' labels are translated."""
        counts = Counter(code for c in self if c.offered for code in c.translations)
        return frozenset(code for code, count in counts.items() if 2 * count > len(self.offered))

    @cached_property
    def offered(self) -> tuple[str, ...]:
        """The ids of the assignable, current concepts."""
        return tuple(concept.id for concept in self if concept.offered)

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each offered concept's place among them."""
        return {concept: row for row, concept in enumerate(self.offered)}

    @cached_property
    def is_flat(self) -> bool:
        """Whether there is no hierarchy to follow: at most one node above all the others."""
        current = [c for c in self if not c.retired]
        parents = {parent for c in current for parent in c.parents or (ROOT,)}
        return len(parents) <= 1 or (len(parents) == 2 and sum(not c.parents for c in current) == 1)

    def children(self, concept_id: str = ROOT) -> list[str]:
        return list(self._children.get(concept_id, ()))

    def top_down(self) -> list[str]:
        """Every concept after all of its parents. One in a cycle, or below one, is left out."""
        unmet = {c.id: len(c.parents) for c in self if len(c.parents) > 1}
        order = [ROOT]
        for concept_id in order:
            for child in self._children.get(concept_id, ()):
                if unmet.get(child, 1) > 1:
                    unmet[child] -= 1
                else:
                    order.append(child)
        return order[1:]

    def ancestors(self, concept_id: str) -> set[str]:
        found: set[str] = set()
        waiting = [concept_id]
        while waiting:
            new = set(self[waiting.pop()].parents) - found
            found |= new
            waiting.extend(new)
        return found

    def descendants(self, concept_id: str) -> set[str]:
        found: set[str] = set()
        level = {concept_id}
        while level := {c for node in level for c in self._children.get(node, ())} - found:
            found |= level
        return found

    def path(self, concept_id: str, through: Collection[str] = ()) -> tuple[str, ...]:
        """One path, top first: by a parent in `through` if there is one, else by the first."""
        path = [concept_id]
        while parents := self[path[-1]].parents:
            path.append(next((p for p in parents if p in through), parents[0]))
        return tuple(reversed(path))

    def paths(self, concept_id: str, limit: int) -> list[tuple[str, ...]]:
        """Up to `limit` paths, top first. A DAG can have exponentially many."""

        def walk() -> Iterator[tuple[str, ...]]:
            waiting: list[tuple[str, ...]] = [(concept_id,)]
            while waiting:
                path = waiting.pop()
                if parents := self[path[0]].parents:
                    waiting.extend((parent, *path) for parent in reversed(parents))
                else:
                    yield path

        return list(islice(walk(), limit))


def _drop_missing_parents(by_id: dict[str, Concept]) -> list[str]:
    missing: set[str] = set()
    for concept in by_id.values():
        parents = tuple(dict.fromkeys(p for p in concept.parents if p in by_id))
        if parents != concept.parents:
            missing.update(p for p in concept.parents if p not in by_id)
            by_id[concept.id] = replace(concept, parents=parents)
    if not missing:
        return []
    examples = ", ".join(sorted(missing)[:5])
    return [f"Parents that are not in the taxonomy were ignored ({len(missing)}): {examples}."]


def _digraph(concepts: Iterable[Concept]) -> "nx.DiGraph[str]":
    import networkx as nx  # Slow to load, and seldom needed.

    return nx.DiGraph([(parent, c.id) for c in concepts for parent in c.parents or (ROOT,)])


def _break_cycles(by_id: dict[str, Concept]) -> list[str]:
    """Cut each cycle above the member nearest the top, whatever the order of the file."""
    import networkx as nx

    graph = _digraph(by_id.values())
    depth = nx.single_source_shortest_path_length(graph, ROOT) if ROOT in graph else {}
    warnings = []
    for members in sorted(map(sorted, nx.strongly_connected_components(graph))):
        tangle: nx.DiGraph[str] = nx.DiGraph(sorted(graph.subgraph(members).edges))
        while not nx.is_directed_acyclic_graph(tangle):
            cycle = nx.find_cycle(tangle)
            parent, child = min(cycle, key=lambda e: (depth.get(e[1], len(by_id)), e[1]))[:2]
            tangle.remove_edge(parent, child)
            kept = tuple(p for p in by_id[child].parents if p != parent)
            by_id[child] = replace(by_id[child], parents=kept)
            names = ", ".join(sorted(edge[0] for edge in cycle))
            warnings.append(f"A cycle of {names} was broken: {parent} is no parent of {child}.")
    return warnings
