"""Fit the fixed weights for compounds and for the multilingual encoder. Paste each stage's in.

    python -m training.fit_languages compound --data DIR --language de       first
    python -m training.fit_languages multilingual --data DIR --language de   then this
    python -m training.fit_languages voting --data DIR --language de         and last this

The corpus needs documents in a language with compounds, which its labels are in, and documents in
another. Only its train split is read.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from lmtc_assist.documents import Document
from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.candidates import States, shortlist
from lmtc_assist.suggest.embeddings import ENCODER, Embeddings
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.pipeline import Pipeline, untrained_ranker
from lmtc_assist.suggest.query import Shortlist
from lmtc_assist.suggest.ranking import fixed
from lmtc_assist.suggest.ranking.parameters import fitted
from lmtc_assist.suggest.signals.compounds import TERMS, Compounds
from lmtc_assist.suggest.signals.multilingual import Multilingual
from lmtc_assist.text import as_example
from lmtc_assist.text.languages import language_of
from training.corpus import argument_parser
from training.fit_blend import Example, fit
from training.samples import sample

_SAMPLE = 300
_VOTING = ("sharpness", "abstaining_similarity", "trust")
_PLAIN_SHARE = 0.4
"""Of the score, at the start of the fit, that comes from the text with its compounds whole."""


def lists(
    index: CorpusIndex, documents: Sequence[Document]
) -> Iterator[tuple[States, Shortlist, NDArray[np.bool_]]]:
    pipeline = Pipeline(index, untrained_ranker(), ())
    for start in range(0, len(documents), 16):
        batch = documents[start : start + 16]
        for document, (states, query) in zip(batch, pipeline.read(batch, 150), strict=True):
            found = shortlist(index, states, query)
            if len(found.rows):
                yield states, found, np.isin(found.rows, index.rows(document.accepted))


def with_bias(found: list[Example], start: Mapping[str, float]) -> dict[str, float]:
    """The weights that order each list best, and the bias that gives the right number of hits.

    A weight that the corpus says nothing about stays at its `start`.
    """
    weights, blend = fit(found, listwise=True, start=start), fitted().blend
    scores = np.concatenate([sum(weights[n] * own for n, own in f.items()) for f, _ in found])
    hits = np.concatenate([own for _, own in found])

    def loss(bias: float) -> float:
        odds = blend["bias"] + blend["lexical"] * np.logaddexp(0, scores + bias)
        return np.logaddexp(0, odds).sum() - odds[hits].sum()

    return weights | {"bias": round(float(minimize_scalar(loss, bounds=(-20, 5)).x), 2)}


def compound(index: CorpusIndex, documents: Sequence[Document]) -> dict[str, float]:
    """Half of the documents are read in an empty project, and half beside some others."""
    found: list[Example] = []
    for half in (documents[_SAMPLE::2], documents[_SAMPLE + 1 :: 2]):
        for states, listed, hits in lists(index, half):
            state = states[index.signal(Compounds)]
            terms = {n: state.at(listed.rows, state.table[:, at]) for at, n in enumerate(TERMS)}
            if (matched := terms.pop("bias") > 0).any():
                terms["lexical"] = listed["lexical"]
                found.append(({n: own[matched] for n, own in terms.items()}, hits[matched]))
        index.sample = [as_example(d, index.language).terms for d in documents[:_SAMPLE]]
    start = {name: (1 - _PLAIN_SHARE) * weight for name, weight in fitted().lexical.items()}
    return with_bias(found, start | {"lexical": _PLAIN_SHARE})


def multilingual(index: CorpusIndex, documents: Sequence[Document]) -> dict[str, float]:
    found: list[Example] = []
    for _, listed, hits in lists(index, documents):
        terms = fixed.translated_terms(listed.features, listed["lexical"])
        found.append(({n: np.asarray(own) for n, own in terms.items() if n != "bias"}, hits))
    return with_bias(found, {"title": 4, "opening": 4})


def voting(
    index: CorpusIndex, documents: Sequence[Document], finished: Sequence[Document]
) -> dict[str, float]:
    """The settings, of a few, under which the finished documents' votes lower the loss most."""
    index.teach([as_example(document, index.language) for document in finished])
    signal, losses = index.signal(Multilingual), Counter[tuple[float, ...]]()
    for states, listed, hits in lists(index, documents):
        silent: Features = listed.features | {"multilingual_vote": 0.0}
        before, neighbours = fixed.prior(silent, fitted()), states[signal].neighbours
        for tried in product((10, 15, 20, 30), (0.6, 0.7, 0.8, 0.9), (0.5, 0.75, 0.95)):
            given = dict(zip(_VOTING, tried, strict=True))
            votes = signal.vote(neighbours, given, listed.rows)
            lacking = ((1 - before) * (1 - given["trust"] * votes)).clip(1e-9, 1 - 1e-9)
            losses[tried] -= np.log(np.where(hits, 1 - lacking, lacking)).sum()
    return dict(zip(_VOTING, min(losses, key=losses.__getitem__), strict=True))


def main(words: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("stage", choices=["compound", "multilingual", "voting"])
    parser.add_argument("--language", default="de", help="of the labels")
    parser.add_argument("--scored", type=int, default=1_000)
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--cache", type=Path, help="a folder for the labels' embeddings")
    args = parser.parse_args(words)
    index = CorpusIndex(args.data.taxonomy, args.language)
    own, others = list[Document](), list[Document]()
    for document in sample(args.data.split("train"), 10 * args.scored, seed=0):
        (own if language_of(document, args.language) == args.language else others).append(document)
    if args.stage == "compound":
        weights = compound(index, own[: _SAMPLE + args.scored])
    else:
        index.embeddings = Embeddings(args.encoder, args.cache)
        index.embeddings.download()
        if args.stage == "voting":
            weights = voting(index, others[: args.scored], own[: args.scored])
        else:
            weights = multilingual(index, others[: args.scored])
    print(json.dumps(weights, indent=4))


if __name__ == "__main__":
    main()
