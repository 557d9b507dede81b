"""Complete a set of labels into paths, adding as few concepts as possible."""

import random
from collections.abc import Collection, Iterable
from heapq import nsmallest

from lmtc_assist.taxonomy.graph import Taxonomy

_MOST_STATES = 1_000


def complete_paths(
    taxonomy: Taxonomy, labels: Iterable[str], above: Collection[str] = (), seed: int = 0
) -> dict[str, tuple[str, ...]]:
    """One path, top first, for each label (Section 3.2 of the TAMLEC paper).

    The paths together hold the fewest concepts that they can. Ties are broken at random, by the
    seed and the set of labels alone. Paths start below the concepts in `above`.

    The problem is NP-hard. The answer is exact unless more than 1,000 partial answers compete
    at once, which takes many labels with many parents each; then the cheapest are followed.
    """
    wanted = sorted(set(labels))
    parents = _ancestry(taxonomy, wanted, above)
    if any(len(options) > 1 for options in parents.values()):
        chance = random.Random(f"{seed} {wanted}")
        for options in parents.values():
            chance.shuffle(options)
        kept = _fewest(parents, wanted)
        parents = {node: [p for p in parents[node] if p in kept] for node in kept}
    paths = {}
    for label in wanted:
        path = [label]
        while options := parents[path[-1]]:
            path.append(options[0])
        paths[label] = tuple(reversed(path))
    return paths


def _ancestry(
    taxonomy: Taxonomy, labels: list[str], above: Collection[str]
) -> dict[str, list[str]]:
    """The parents of the labels and of their ancestors, each concept after its own parents."""
    ordered: dict[str, list[str]] = {}
    waiting = list(labels)
    while waiting:
        parents = [parent for parent in taxonomy[waiting[-1]].parents if parent not in above]
        if missing := [parent for parent in parents if parent not in ordered]:
            waiting.extend(missing)
        else:
            ordered.setdefault(waiting.pop(), parents)
    return ordered


def _fewest(parents: dict[str, list[str]], labels: list[str]) -> set[str]:
    """The smallest superset of the labels in which each concept has a parent, if it can."""
    certain = set(labels)
    for node in reversed(parents):
        if node in certain and len(parents[node]) == 1:
            certain.update(parents[node])

    # Going upwards, two partial answers with the same concepts still to connect have the same
    # future, so only the one that added fewer is kept.
    states: dict[frozenset[str], tuple[str, ...]] = {frozenset(): ()}
    for node, options in reversed(list(parents.items())):
        settled = not options or not certain.isdisjoint(options)
        if settled and node in certain:
            continue
        following: dict[frozenset[str], tuple[str, ...]] = {}
        for pending, added in states.items():
            rest = pending - {node}
            if settled or not (node in certain or node in pending) or not rest.isdisjoint(options):
                moves = [(rest, added)]
            else:
                moves = [(rest | {parent}, (*added, parent)) for parent in options]
            for state, cost in moves:
                if state not in following or len(cost) < len(following[state]):
                    following[state] = cost
        states = following
        if len(states) > _MOST_STATES:
            states = dict(nsmallest(_MOST_STATES, states.items(), key=lambda item: len(item[1])))
    return certain.union(states[frozenset()])
