"""The map: a Plotly icicle of the two or three levels below one concept.

No cell is thinner than a line of text. Children that would be are folded into one cell, which
lists their names and opens their parent.
"""

import math
from collections.abc import Iterator, Sequence

import plotly.graph_objects as go

from lmtc_assist.project.taxonomy.exploring import ROOT
from lmtc_assist.ui.taxonomy.context import Json, PageContext
from lmtc_assist.wording import counted

_ROWS = 24
_TALLEST_LEAF = 2
_NAMES_IN_A_FOLD = 30
_FRAME = "frame"


def icicle(context: PageContext) -> Json:
    place, outline = context.place, context.outline
    path = context.path(place.concept)
    if path and not outline.children(place.concept):  # A leaf is shown among its siblings.
        path = path[:-1]
    everyone = outline.children(path[-1] if path else ROOT)
    pages = math.ceil(len(everyone) / _ROWS)
    size = math.ceil(len(everyone) / (pages or 1)) or 1
    own_page = everyone.index(place.concept) // size + 1 if place.concept in everyone else 1
    page = place.page_of(pages, own_page)
    shown = everyone[(page - 1) * size : page * size]

    rows = min(_ROWS, _TALLEST_LEAF * sum(outline.size(concept) or 1 for concept in shown))
    heights = _share(context, shown, rows)
    roomy = all(len(outline.children(c)) <= h for c, h in zip(shown, heights, strict=True))
    cells = list(_cells(context, shown, path, _FRAME, (0, rows), 0, 3 if roomy else 2))
    trace = go.Icicle(
        ids=[_FRAME, *(cell["key"] for cell in cells)],
        labels=[_FRAME, *(cell["key"] for cell in cells)],  # The browser fits and escapes the text.
        parents=["", *(cell["parent"] for cell in cells)],
        values=[0, *(0 if cell["open"] else cell["rows"] for cell in cells)],
        branchvalues="remainder",
        sort=False,
        tiling={"orientation": "h", "pad": 0},
        pathbar={"visible": False},
        leaf={"opacity": 1},
        textinfo="text",
        textposition="middle left",
        hoverinfo="none",
    )
    return {
        "kind": "icicle",
        "trace": trace.to_plotly_json(),
        "cells": cells,
        "rows": rows,
        "fullRows": _ROWS,
        "crumbs": context.crumbs(path),
        "pager": place.pager(page, pages),
        "legend": context.legend(),
    }


def _share(context: PageContext, concepts: Sequence[str], rows: float) -> list[float]:
    """A row each, or one for each child if all of those fit. Larger branches share the rest."""
    least = [len(context.outline.children(concept)) or 1 for concept in concepts]
    if sum(least) > rows:
        least = [1] * len(concepts)
    weights = [math.sqrt(context.outline.size(concept) + 1) for concept in concepts]
    spare = (rows - sum(least)) / (sum(weights) or 1)
    return [low + spare * weight for low, weight in zip(least, weights, strict=True)]


def _cells(
    context: PageContext,
    concepts: Sequence[str],
    path: Sequence[str],
    parent_key: str,
    span: tuple[float, float],
    column: int,
    columns: int,
) -> Iterator[Json]:
    parent, (top, rows) = path[-1] if path else ROOT, span
    common = {"parent": parent_key, "column": column}
    if len(concepts) > rows:
        yield {
            **common,
            **context.paint([parent] if context.place.colour == "tat" else concepts, path),
            "key": f"{parent_key}/fold",
            "text": " · ".join(context.label_below(c, parent) for c in concepts[:_NAMES_IN_A_FOLD]),
            "label": f"{counted(len(concepts), 'concept')} below {context.label(parent)}",
            "link": context.entry(parent, via=path[-2] if len(path) > 1 else "")["link"],
            "fold": len(concepts),
            "open": False,
            "top": top,
            "rows": rows,
        }
        return
    heights = _share(context, concepts, rows)
    for number, (concept, height) in enumerate(zip(concepts, heights, strict=True)):
        key = f"{parent_key}/{number}"  # Not the id: a concept may be drawn under two parents.
        children = context.outline.children(concept) if column + 1 < columns else []
        yield {
            **common,
            **context.entry(concept, via=parent),
            **context.paint([concept], path),
            "key": key,
            "text": context.label_below(concept, parent),
            "chosen": concept == context.place.concept,
            "open": bool(children),
            "top": top,
            "rows": height,
        }
        if children:
            below = (*path, concept)
            yield from _cells(context, children, below, key, (top, height), column + 1, columns)
        top += height
