"""Fit the fixed weights of the untrained engine, and print them for `suggest/blend.py`.

    python -m training.fit_blend lexical DIR [DIR ...]     first, and paste the weights in
    python -m training.fit_blend blend DIR [DIR ...]       then these, which build on them

Only each corpus's train split is read: a part of it is scored, against the rest.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from lmtc_assist.documents import Document
from lmtc_assist.suggest import blend, lexical
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.text import Indexed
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
    pool = [Indexed.of(d, "en") for d in documents[len(scored) :][: sizes[-1]]]
    knowledge = Knowledge(corpus.taxonomy, "en")
    for size in sorted({min(size, len(pool)) for size in sizes}):
        knowledge.learn(pool[:size])
        knowledge.learn_boilerplate([d.terms for d in pool[: min(size, 2_000)]])
        for document in scored:
            rows, features = _features(knowledge, document, stage)
            yield features, np.array([knowledge.index.ids[r] in document.accepted for r in rows])


def _features(
    knowledge: Knowledge, document: Document, stage: str
) -> tuple[NDArray, dict[str, NDArray]]:
    reading = knowledge.read(document)
    if stage == "blend":
        c = knowledge.candidates(document, reading, CANDIDATES)
        return c.rows, blend.blend_features(c.lexical, c.voted, c.frequency, c.finished)
    named = dict(zip(lexical.FEATURES, reading.matches.features.T, strict=True))
    best = np.argsort(-(named["cosine"] + named["title_cosine"] + 2 * named["cover"]))[:CANDIDATES]
    return reading.matches.rows[best], {name: values[best] for name, values in named.items()}


def fit(found: list[Example], listwise: bool) -> dict[str, float]:
    """Softmax over each document's candidates if `listwise`, else logistic regression."""
    names = list(found[0][0])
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
        value = (total - logits[y].sum()) / len(found) + ridge * weights @ weights
        return value, x.T @ (expected - y) / len(found) + 2 * ridge * weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="BFGS", tol=1e-3).x
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=["lexical", "blend"])
    parser.add_argument("corpora", type=Path, nargs="+", metavar="DIR")
    args = parser.parse_args()
    found = [e for folder in args.corpora for e in examples(Corpus.at(folder), args.stage)]
    print(json.dumps(fit(found, listwise=args.stage == "lexical"), indent=4))


if __name__ == "__main__":
    main()
