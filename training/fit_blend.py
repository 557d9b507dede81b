"""Fit the fixed weights of the untrained engine, for a new file in `suggest/ranking/weights/`.

    python -m training.fit_blend lexical DIR [DIR ...]     first, and paste the weights in
    python -m training.fit_blend blend DIR [DIR ...]       then these, which build on them

Only each corpus's train split is read: a part of it is scored, against the rest.
"""

import argparse
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from lmtc_assist.suggest.candidates import States, shortlist
from lmtc_assist.suggest.index import SAMPLE, CorpusIndex
from lmtc_assist.suggest.matching.features import FEATURES
from lmtc_assist.suggest.pipeline import Pipeline
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking.fixed import blend_terms
from lmtc_assist.suggest.ranking.parameters import fitted
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.signals import Names, Neighbours
from lmtc_assist.text import as_example
from training.corpus import Corpus

SIZES = (0, 3, 30, 300, 3_000, 45_000)
CANDIDATES = 300

Example = tuple[dict[str, NDArray], NDArray[np.bool_]]


def examples(corpus: Corpus, stage: str) -> Iterator[Example]:
    """Each scored document's features and hits, at each number of finished documents."""
    documents = corpus.split("train")
    random.Random(0).shuffle(documents)
    wanted = max(150, len(documents) // (30 if stage == "lexical" else 150))
    scored = documents[: min(wanted, len(documents) // 3)]
    sizes = SIZES if stage == "blend" else (0, 300)
    pool = [as_example(d, "en") for d in documents[len(scored) :][: sizes[-1]]]
    index = CorpusIndex(corpus.taxonomy, "en")
    # Learned words come after the blend, so they must not choose the candidates that it is fit on.
    ranker = Ranker((Names.name, Neighbours.name), replace(fitted(), mixing={}))
    pipeline = Pipeline(index, ranker, ())
    for size in sorted({min(size, len(pool)) for size in sizes}):
        index.learn(pool[:size])
        index.sample = [d.terms for d in pool[: min(size, SAMPLE)]]
        for document in scored:
            ((states, query),) = pipeline.read([document], CANDIDATES)
            rows, features = _features(index, states, query, stage)
            yield features, np.isin(rows, index.rows(document.accepted))


def _features(
    index: CorpusIndex, states: States, query: Query, stage: str
) -> tuple[NDArray, dict[str, NDArray]]:
    if stage == "blend":
        found = shortlist(index, states, query)
        terms = blend_terms(found.features, query.parameters).items()
        return found.rows, {name: np.broadcast_to(term, len(found.rows)) for name, term in terms}
    matches = states[index.signal(Names)].matches
    named = dict(zip(FEATURES, matches.features.T, strict=True))
    best = np.argsort(-(named["cosine"] + named["title_cosine"] + 2 * named["cover"]))[:CANDIDATES]
    return matches.rows[best], {name: values[best] for name, values in named.items()}


def fit(
    found: list[Example],
    listwise: bool,
    bounds: Mapping[str, tuple[float, float]] = {},
    start: Mapping[str, float] = {},
) -> dict[str, float]:
    """Softmax over each document's candidates if `listwise`, else logistic regression.

    The weights are drawn towards their `start`, or else towards 0.
    """
    names = list(found[0][0])
    centre = np.array([start.get(name, 0) for name in names], float)
    x = np.vstack([np.column_stack(list(features.values())) for features, _ in found])
    y = np.concatenate([hits for _, hits in found])
    ends = np.cumsum([len(hits) for _, hits in found])
    groups = [slice(start, end) for start, end in zip([0, *ends[:-1]], ends, strict=True)]
    ridge = 3e-3 if listwise else 1e-4

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        logits = x @ weights
        if listwise:
            expected, total = np.zeros_like(logits), 0.0
            for group in groups:
                normaliser, hits = logsumexp(logits[group]), y[group].sum()
                expected[group] = hits * np.exp(logits[group] - normaliser)
                total += hits * normaliser
        else:
            expected, total = expit(logits), np.logaddexp(0, logits).sum()
        moved = weights - centre
        value = (total - logits[y].sum()) / len(found) + ridge * moved @ moved
        return value, x.T @ (expected - y) / len(found) + 2 * ridge * moved

    limits = [bounds.get(name, (None, None)) for name in names]
    options = (
        {"method": "L-BFGS-B", "bounds": limits} if bounds else {"method": "BFGS", "tol": 1e-3}
    )
    weights = minimize(loss, centre, jac=True, **options).x
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=["lexical", "blend"])
    parser.add_argument("corpora", type=Path, nargs="+", metavar="DIR")
    args = parser.parse_args(words)
    found = [e for folder in args.corpora for e in examples(Corpus.at(folder), args.stage)]
    print(json.dumps(fit(found, listwise=args.stage == "lexical"), indent=4))


if __name__ == "__main__":
    main()
