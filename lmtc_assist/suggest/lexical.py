"""The lexical signal: how well a document's words match each concept's names."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.documents import Document
from lmtc_assist.suggest import covering
from lmtc_assist.suggest.arrays import places, sum_rows
from lmtc_assist.suggest.terms import LABEL, Boilerplate, TermIndex
from lmtc_assist.text import sentences

FEATURES = (
    "cosine",  # of the whole text with all of a concept's terms, over the document's best
    "title_cosine",  # of the title with its label
    "cover",  # the share of a term's IDF that the best sentence holds, cubed
    "title_cover",  # the same in the title
    "mass",  # how much that term says, times its cover
    "whole",  # a sentence holds all of a term's words
    "phrase",  # ... side by side
    "title_phrase",  # ... in the title
    "own",  # ... and not only as part of another concept's longer term
    "title_own",  # ... in the title
    "by_label",  # ... and the term is the preferred label
    "verbatim",  # ... and is spelled and capitalised as in the taxonomy
    "title_verbatim",  # ... in the title
    "title_opening",  # ... at the title's very start, which names a type or author, not a subject
    "boilerplate",  # how many of the project's documents have the term's rarest word
    "title_boilerplate",  # the same, times the title's cover
    "repeats",  # log of the number of such sentences
    "early",  # how near the start the first of them is
    "rivals",  # log of the number of concepts that the same words name
    "related_support",  # related concepts match too
    "parent_support",  # a parent does
    "child_support",  # a child does
    "names",  # log of the number of its terms: much-used concepts have many
    "links",  # log of the number of its related concepts
    "children",  # log of the number of its children
)


@dataclass(frozen=True)
class Matches:
    """One document's lexical features, for the concepts that share a word with it."""

    rows: NDArray[np.intp]
    """The concepts, ascending."""
    features: NDArray[np.float32]
    """(rows, FEATURES)"""
    terms: NDArray[np.int32]
    """Each concept's best-covered term, or -1."""
    sentences: NDArray[np.int32]
    """The sentence that covers it best."""
    spans: list[tuple[int, int]]
    """Where each sentence is in the text. The first is the title, and its span is in that."""


def match(
    index: TermIndex, document: Document, boilerplate: Boilerplate
) -> tuple[Matches, NDArray[np.uint32]]:
    """Match the title and every sentence of the text. Sentence 0 is the title, even if empty.

    Also returns the ids of all their words, which spares reading the text twice.
    """
    spans = [(0, len(document.title)), *sentences(document.text)]
    texts = [document.title, *(document.text[a:b] for a, b in spans[1:])]
    ids, starts = index.words.ids(texts)
    worded = covering.Worded(index.lookup.find(ids), starts)

    cosine = _cosine(boilerplate.idf, index.bags_by_stem, worded.columns)
    rows = np.flatnonzero(cosine > 0)
    table = np.zeros((len(FEATURES), len(rows)), np.float32)
    feature, place = dict(zip(FEATURES, table, strict=True)), places(rows, len(index.ids))
    feature["cosine"][:] = cosine[rows] / cosine.max(initial=1e-9)
    title = worded.columns[: starts[1]]
    feature["title_cosine"][:] = _cosine(boilerplate.idf, index.labels_by_stem, title)[rows]

    covers = covering.cover(index, worded)
    covered, mentions = np.flatnonzero(covers.best > 0), covers.mentions
    mass = covers.best[covered] ** 3 * np.log1p(index.mass[covered])
    order = np.argsort(mass)
    covered, at = covered[order], place[index.owner[covered[order]]]
    cover, title_cover = covers.best[covered] ** 3, covers.title[covered] ** 3
    terms = np.full(len(rows), -1, np.int32)
    terms[at] = covered  # In ascending order, so each concept keeps its best.
    feature["mass"][at] = mass[order]
    feature["boilerplate"][at] = cover * boilerplate.rarest[covered]
    feature["title_boilerplate"][at] = title_cover * boilerplate.rarest[covered]
    np.maximum.at(feature["cover"], at, cover)
    np.maximum.at(feature["title_cover"], at, title_cover)

    _add_mentions(feature, place[index.owner[mentions.term]], mentions, index, texts)
    _add_graph(feature, rows, index)
    where = np.zeros_like(terms)
    where[at] = covers.sentence[covered]
    return Matches(rows, table.T, terms, where, spans), ids


def _cosine(idf: NDArray, by_stem: sparse.csr_array, columns: NDArray[np.int32]) -> NDArray:
    present, counts = np.unique(columns[columns >= 0], return_counts=True)
    weights = (1 + np.log(counts)) * idf[present]
    return sum_rows(by_stem, present, weights / max(float(weights @ weights) ** 0.5, 1e-9))


def _add_mentions(
    feature: dict[str, NDArray],
    at: NDArray[np.int32],
    mentions: covering.Mentions,
    index: TermIndex,
    texts: list[str],
) -> None:
    """`at` is the place of each mention's concept among the matches."""
    in_title, phrase, own = mentions.sentence == 0, mentions.phrase, mentions.own
    verbatim = own.copy()
    spelled = zip(mentions.term[own].tolist(), mentions.sentence[own].tolist(), strict=True)
    verbatim[own] = [_is_verbatim(index.names[term], texts[n]) for term, n in spelled]
    for name, holds in {
        "phrase": phrase,
        "title_phrase": phrase & in_title,
        "own": own,
        "title_own": own & in_title,
        "verbatim": verbatim,
        "title_verbatim": verbatim & in_title,
        "title_opening": mentions.opening & in_title,
        "by_label": phrase & (index.kind[mentions.term] == LABEL),
    }.items():
        feature[name][at[holds]] = 1
    feature["whole"][at] = 1
    # Backwards, so that each concept keeps its first mention's.
    feature["early"][at[::-1]] = (1 + mentions.sentence[::-1]) ** -0.5
    feature["rivals"][at[::-1]] = np.log(mentions.rivals[::-1])
    said = np.unique(at[phrase].astype(np.intp) * len(texts) + mentions.sentence[phrase])
    repeated, repeats = np.unique(said // len(texts), return_counts=True)
    feature["repeats"][repeated] = np.log1p(repeats)


def _is_verbatim(name: str, sentence: str) -> bool:
    """Tells "Marches" from "March". Some taxonomies begin every name with a capital."""
    return name in sentence or name.lower() in sentence


def _add_graph(feature: dict[str, NDArray], rows: NDArray[np.intp], index: TermIndex) -> None:
    named = np.flatnonzero(feature["own"] > 0)
    for name, links in {
        "related_support": index.related_to,
        "parent_support": index.children,
        "child_support": index.parents,
    }.items():
        feature[name][:] = np.log1p(sum_rows(links, rows[named], feature["cosine"][named])[rows])
    for name, values in zip(("names", "links", "children"), index.log_counts, strict=True):
        feature[name][:] = values[rows]
