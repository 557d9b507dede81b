"""Fit the fixed weights of learned phrases and near spellings, as `fit_blend` does the others.

    python -m training.fit_wording wording CORPUS [CORPUS ...]    first, and paste the weights in
    python -m training.fit_wording mixing CORPUS [CORPUS ...]     then these, which build on them

A corpus is a folder, or FOLDER:SPLIT:LANGUAGE for another split than `train` in English. A part of
that split is scored, against the rest.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.suggest import pipeline
from lmtc_assist.suggest.arrays import Features, Rows
from lmtc_assist.suggest.candidates import States, shortlist
from lmtc_assist.suggest.index import SAMPLE, CorpusIndex
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking import fixed
from lmtc_assist.suggest.signals import SIGNALS, Phrases, Signal, Spellings
from lmtc_assist.text import analyze, as_example
from training.corpus import Corpus
from training.fit_blend import Example, fit

SIZES = (5, 30, 100, 1_500)
SCORED = 120
CANDIDATES = 150
SHARES = (1, 0.75, 0.5, 0.35, 0.2, 0.1, 0.05)
NAMED = 2
"""The log-odds that names lose beside a lexicon. It was chosen on notes in shorthand."""
POWERS = (3, 4)
"""With less, a word that went with a concept by chance would outrank a name."""


@dataclass
class Read:
    index: CorpusIndex
    states: States
    query: Query
    gold: Rows


def read(
    index: CorpusIndex, documents: Sequence[Document], kinds: Sequence[type[Signal]]
) -> Iterator[Read]:
    """Each scored document, at each number of finished documents."""
    documents = random.Random(0).sample(documents, len(documents))
    scored = documents[: min(SCORED, len(documents) // 3)]
    rest = documents[len(scored) :][: SIZES[-1]]
    pool = [as_example(document, index.language) for document in rest]
    index.sample = [example.terms for example in pool[:SAMPLE]]
    texts = [analyze(document, index.language) for document in scored]
    encoded = pipeline.encode([index.signal(kind) for kind in kinds], texts)
    parameters = pipeline.untrained_ranker().parameters
    for start, size in zip((0, *SIZES), SIZES, strict=False):
        index.learn(pool[start:size])
        index.sample, visible = [example.terms for example in pool[:size]], index.visible()
        blank = [Document(d.id, d.text, d.title) for d in scored]
        queries = [Query.about(d, index, visible, parameters, CANDIDATES) for d in blank]
        conditioned = pipeline.condition(encoded, queries)
        for document, states, query in zip(scored, conditioned, queries, strict=True):
            yield Read(index, states, query, index.rows(document.accepted))


def wording_examples(found: Read) -> Iterator[tuple[str, Example]]:
    phrases, near = (found.states[found.index.signal(kind)] for kind in (Phrases, Spellings))
    for own in (phrases.marked, phrases.overlap, phrases.ngram, near.found):
        if len(own.rows):
            terms = {"bias": np.ones(len(own.rows)), **own.terms}
            yield own.name, (terms, np.isin(own.rows, found.gold))


def mixing_example(found: Read) -> tuple[Features, NDArray[np.bool_], int]:
    """Its candidates, with the prior of names and neighbours alone, and its number of labels."""
    listed = shortlist(found.index, found.states, found.query)
    prior = fixed.prior(listed.features, replace(found.query.parameters, mixing={}))
    return listed.features | {"prior": prior}, np.isin(listed.rows, found.gold), len(found.gold)


def fit_mixing(examples: Sequence[tuple[Features, NDArray[np.bool_], int]]) -> dict[str, float]:
    """By coordinate ascent on the mean average precision. Of equals, the more trusting wins."""

    def quality(trust: dict[str, float]) -> float:
        total = 0.0
        for features, hits, labels in examples:
            scores = fixed.with_words(np.asarray(features["prior"]), features, trust)
            ranks = 1 + np.flatnonzero(hits[np.argsort(-scores)])
            total += (np.arange(1, len(ranks) + 1) / ranks).sum() / max(labels, 1)
        return total

    trust = dict.fromkeys((*fixed.WAYS, "unsupported"), 1.0) | {"ngram_power": 3.0}
    for name in [*trust] * 2:
        steps = POWERS if name == "ngram_power" else SHARES
        trust = max((trust | {name: step} for step in steps), key=quality)
    return trust | {"named": NAMED}


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=["wording", "mixing"])
    parser.add_argument("corpora", nargs="+", metavar="CORPUS")
    args, corpus_at = parser.parse_args(words), cache(Corpus.at)
    wording, mixing = defaultdict(list), defaultdict(list)
    for named in args.corpora:
        folder, split, language = named.rsplit(":", 2) if named.count(":") > 1 else (named, "", "")
        corpus = corpus_at(Path(folder))
        index = CorpusIndex(corpus.taxonomy, language or "en")
        kinds = (
            [s for s in SIGNALS if s.blended] if args.stage == "mixing" else [Phrases, Spellings]
        )
        for found in read(index, corpus.split(split or "train"), kinds):
            if args.stage == "mixing":
                example = mixing_example(found)
                mixing["stated" if example[0]["stated"] else "otherwise"].append(example)
            else:
                for way, own in wording_examples(found):
                    wording[way].append(own)
    fitted = {way: fit(own, listwise=False) for way, own in wording.items()}
    fitted |= {kind: fit_mixing(own) for kind, own in mixing.items()}
    if "otherwise" in fitted:
        fitted["otherwise"]["documents"] = SIZES[-1]
    print(json.dumps(fitted, indent=2))


if __name__ == "__main__":
    main()
