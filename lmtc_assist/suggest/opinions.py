"""What the trained neural models say about a document, and its use under fixed weights."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.models.base import Model, Scored

META_LMTC, TAMLEC = "meta-lmtc", "tamlec"
TITLES = {META_LMTC: "Meta-LMTC", TAMLEC: "TAMLEC"}

Opinions = dict[str, dict[str, Scored]]
"""For each model, its best concepts for one document."""

_DEPTH = 30
_LEAST = 0.01
"""Following less likely paths is most of TAMLEC's work, and tells the ranker little."""
_WEIGHTS = {META_LMTC: 0.25, TAMLEC: 0.2}


def consult(models: Mapping[str, Model], documents: Sequence[Document]) -> list[Opinions]:
    """The opinions that depend on the texts alone."""
    bare = [replace(document, known=(), rejected=()) for document in documents]
    ranked = {name: model.rank(bare, _DEPTH, least=_LEAST) for name, model in models.items()}
    return [{name: _by_id(r[n]) for name, r in ranked.items()} for n in range(len(bare))]


def reconsider(
    models: Mapping[str, Model],
    documents: Sequence[Document],
    opinions: Sequence[Opinions],
    among: Collection[str] | None = None,
) -> list[Opinions]:
    """The opinions given each document's known labels, and extended to the best of `among`."""
    revised = [dict(opinion) for opinion in opinions]
    begun = [n for n, document in enumerate(documents) if document.known]
    if TAMLEC in models and begun:  # Meta-LMTC does not condition on known labels.
        ranked = models[TAMLEC].rank([documents[n] for n in begun], _DEPTH, least=_LEAST)
        for n, found in zip(begun, ranked, strict=True):
            revised[n][TAMLEC] = _by_id(found)
    if among:
        for name, model in models.items():
            if name != TAMLEC:  # It has scored every concept that it finds likely enough.
                ranked = model.rank(documents, _DEPTH, among)
                for opinion, found in zip(revised, ranked, strict=True):
                    opinion[name] = _by_id(found) | opinion[name]
    return revised


def proposed(opinions: Opinions, row: Mapping[str, int]) -> list[int]:
    return [row[concept] for found in opinions.values() for concept in found if concept in row]


def scores_of(found: Mapping[str, Scored], concepts: Sequence[str]) -> NDArray[np.float64]:
    """One model's score for each concept: zero for one that is not among its best."""
    return np.array([found[c].score if c in found else 0.0 for c in concepts])


def mix(scores: NDArray, opinions: Opinions, concepts: Sequence[str]) -> NDArray[np.float64]:
    """A weighted mean. The models get the lesser share, since nothing shows how good they are."""
    mixed = scores.astype(float)
    for name, found in opinions.items():
        mixed += _WEIGHTS[name] * (scores_of(found, concepts) - scores)
    return mixed


def _by_id(ranked: Sequence[Scored]) -> dict[str, Scored]:
    return {scored.id: scored for scored in ranked}
