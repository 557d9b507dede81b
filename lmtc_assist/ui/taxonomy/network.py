"""The graph: a pyvis network around one concept, or of one document's labels.

Nodes stand in columns, broader to narrower, and each has a row of its own, so none can overlap.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean

from pyvis.network import Network

from lmtc_assist.project import Document
from lmtc_assist.project.taxonomy.exploring import ROOT
from lmtc_assist.ui.taxonomy.context import GREY, Json, PageContext

_ROWS = 13
_RELATED_ROWS = 4
_PEERS = 7
_COLUMNS = (("above",), ("broader",), ("sibling", "chosen"), ("narrower", "related"))
_SUGGESTIONS = 6
_VERDICTS = {"Accepted": "#22a871", "Rejected": "#e5484d", "Suggested": "#3d7bf5"}
_OPTIONS = """{
    "physics": false,
    "autoResize": false,
    "interaction": {"dragNodes": false, "dragView": false, "zoomView": false, "hover": true},
    "edges": {"smooth": {"type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.55}}
}"""


def neighbourhood(context: PageContext) -> Json:
    """Every parent, the nearest siblings, and a page of the children and related concepts."""
    place, centre = context.place, context.place.concept
    children = context.outline.children(centre)
    parents, related = _parents(context, centre), _related(context, centre)
    related_rows = min(len(related), max(_RELATED_ROWS, _ROWS - len(children)))
    child_rows = _ROWS - related_rows
    pages = max(
        math.ceil(len(children) / child_rows), math.ceil(len(related) / (related_rows or 1))
    )
    page = place.page_of(pages)
    children = children[(page - 1) * child_rows : page * child_rows]
    related = related[(page - 1) * related_rows : page * related_rows]

    network = _network()
    through = context.path(centre)

    home = through[-2] if len(through) > 1 else ROOT
    above = [(g, p) for p in parents for g in _parents(context, p) if g not in (*parents, *related)]
    if children or related or len(above) > _ROWS:  # A fourth column would squeeze the labels.
        above = []
    roles = {grandparent: "above" for grandparent, _ in above}
    roles |= dict.fromkeys(parents, "broader") | dict.fromkeys(children, "narrower")
    roles |= dict.fromkeys(related, "related")
    peers = _peers(context, centre, home, roles)
    roles |= dict.fromkeys(peers, "sibling") | {centre: "chosen"}

    for number, held in enumerate(_COLUMNS):
        column = [concept for concept, role in roles.items() if role in held]
        for row, concept in enumerate(column):
            role = roles[concept]
            via = {"narrower": centre, "sibling": home, "chosen": home}.get(role, ROOT)
            node = context.entry(concept, via=via)
            node |= context.paint([concept], through if via else context.path(concept))
            node |= {
                "text": context.label_below(concept, via) if role != "chosen" else node["label"],
                "role": role,
                "chosen": role == "chosen",
                "dashed": role == "related",
                "faint": role == "sibling",
            }
            _add(network, node, number, row - (len(column) - 1) / 2)
    edges = [*above, *((parent, centre) for parent in parents)]
    edges += [(home, peer) for peer in peers if peer != centre]
    edges += [(centre, child) for child in children]
    for start, end in edges:
        network.add_edge(_key(start), _key(end))
    for concept in related:
        network.add_edge(_key(centre), _key(concept), dashes=[5, 5])
    keys = [{"dashed": True, "text": "Related"}] if related else []
    keys += [{"text": "Faint: the nearest siblings"}] if len(peers) > 1 else []
    return _drawing(network) | {
        "crumbs": context.crumbs(through),
        "pager": place.pager(page, pages),
        "legend": context.legend() + keys,
    }


def document_graph(context: PageContext, document: Document) -> Json:
    """Each label, with its parent and its top concept."""
    unfinished = replace(document, labels=None, known=document.accepted)
    with context.project.encoder.without_waiting():
        ((_, found),) = context.project.suggest(unfinished, top=_SUGGESTIONS, evidence=False)
    found = [suggestion for suggestion in found if not suggestion.demoted]
    verdicts = dict.fromkeys((s.id for s in found), "Suggested")
    verdicts |= dict.fromkeys(document.rejected, "Rejected")
    verdicts |= dict.fromkeys(document.accepted, "Accepted")
    paths = {label: context.path(label) for label in verdicts} | {s.id: s.path for s in found}
    scores = {suggestion.id: f" {suggestion.score:.0%}" for suggestion in found}

    chains: list[tuple[str, ...]] = []
    for path in sorted(paths.values(), key=len, reverse=True):
        if not any(path[-1] in chain for chain in chains):
            chains.append(tuple(dict.fromkeys((path[0], *path[-2:]))))
    pages = math.ceil(len(chains) / _ROWS)
    page = context.place.page_of(pages)
    size = math.ceil(len(chains) / (pages or 1))
    chains = sorted(chains)[(page - 1) * size : page * size]

    network = _network()
    # A concept is keyed by its chain, since a suggestion's path may reach it by another parent.
    rows: dict[tuple[str, ...], list[float]] = {}
    for row, chain in enumerate(chains):
        for length in range(1, len(chain) + 1):
            rows.setdefault(chain[:length], []).append(row - (len(chains) - 1) / 2)
    for chain, own_rows in rows.items():
        concept, verdict = chain[-1], verdicts.get(chain[-1], "")
        node = context.entry(concept)
        node |= {
            "link": context.place.here(concept=concept, via=""),
            "faint": not verdict,
            "text": context.label_below(concept, chain[-2]) if len(chain) == 3 else node["label"],
            "colour": _VERDICTS.get(verdict, GREY),
            "role": verdict.lower() or "above",
            "mark": {"Accepted": "✓", "Rejected": "✕"}.get(
                verdict, scores.get(concept, "").strip()
            ),
            "figure": verdict + scores.get(concept, ""),
            "dashed": verdict == "Suggested",
            "chosen": concept == context.place.concept,
        }
        _add(network, node, len(chain) - 1, fmean(own_rows), _key(*chain))
        if len(chain) > 1:
            direct = chain[-2] in context.taxonomy[concept].parents
            network.add_edge(_key(*chain[:-1]), _key(*chain), dashes=not direct and [2, 5])
    keys = [{"colour": colour, "text": verdict} for verdict, colour in _VERDICTS.items()]
    return _drawing(network) | {
        "document": {"id": document.id, "title": document.title or document.id},
        "pager": context.place.pager(page, pages),
        "legend": [*keys, {"dashed": True, "text": "Levels left out"}],
        "empty": "This document has no labels and no suggestions.",
    }


def _parents(context: PageContext, concept: str) -> Sequence[str]:
    return () if concept == ROOT else context.taxonomy[concept].parents or (ROOT,)


def _related(context: PageContext, concept: str) -> list[str]:
    if concept == ROOT:
        return []
    drawn = {concept, *context.taxonomy[concept].parents, *context.outline.children(concept)}
    return [c for c in context.outline.related(concept) if c not in drawn]


def _peers(context: PageContext, concept: str, parent: str, drawn: Collection[str]) -> list[str]:
    """A concept among its nearest siblings, in their order."""
    family = [c for c in context.outline.children(parent) if c not in drawn]
    if concept not in family:  # The root, or a retired concept.
        return [concept]
    first = max(0, min(family.index(concept) - _PEERS // 2, len(family) - _PEERS))
    return family[first : first + _PEERS]


def _key(*concepts: str) -> str:
    """vis-network takes the root's empty id for a missing one."""
    return "\n".join(("node", *concepts))


def _network() -> Network:
    network = Network(directed=True)
    network.set_options(_OPTIONS)
    return network


def _add(network: Network, node: Json, column: int, row: float, key: str = "") -> None:
    network.add_node(key or _key(node["id"]), shape="box", about=node, column=column, row=row)


def _drawing(network: Network) -> Json:
    return {
        "kind": "network",
        "nodes": network.nodes,
        "edges": network.edges,
        "options": network.options,
    }
