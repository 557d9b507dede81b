"""The lexical signal: how well a document's words match each concept's names."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.documents import Document
from lmtc_assist.suggest.terms import LABEL, TermIndex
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
_AT = {name: column for column, name in enumerate(FEATURES)}

_WINDOW = 64
"""Sentences compared with the terms at a time, which keeps the work linear in a text's length."""
_TERMS_A_WINDOW = 3_000
_WHOLE_TERMS_A_SENTENCE = 200
_LEAST_COVER = 0.4
_WHOLE = 0.999


@dataclass(frozen=True)
class Matches:
    """One document's lexical features, for the concepts that share a word with it."""

    rows: NDArray[np.intp]
    """The concepts, ascending."""
    features: NDArray[np.float32]
    """(rows, FEATURES)"""
    terms: NDArray[np.int32]
    """Each concept's best-covered term, or -1."""


def match(index: TermIndex, document: Document, commonness: NDArray[np.float32]) -> Matches:
    """Match the title and every sentence of the text. Sentence 0 is the title, even if empty.

    `commonness` is the share of the project's documents that have each stem of the vocabulary.
    """
    texts = [document.title, *(document.text[a:b] for a, b in sentences(document.text))]
    column = index.vocabulary.get
    worded = [[column(stem, -1) for stem in index.words.stems(text)] for text in texts]

    idf = index.idf * (1.001 - np.sqrt(commonness))
    cosine = _cosine(idf, index.bags_by_stem, [c for sentence in worded for c in sentence])
    rows = np.flatnonzero(cosine)
    features = np.zeros((len(rows), len(FEATURES)), np.float32)
    features[:, _AT["cosine"]] = cosine[rows] / cosine.max(initial=1e-9)
    features[:, _AT["title_cosine"]] = _cosine(idf, index.labels_by_stem, worded[0])[rows]

    cover, title_cover, whole = _cover(index, worded)
    covered = np.flatnonzero(cover)
    covered = covered[np.argsort(cover[covered] ** 3 * np.log1p(index.mass[covered]))]
    at = np.searchsorted(rows, index.owner[covered])
    terms = np.full(len(rows), -1, np.int32)
    terms[at] = covered  # In ascending order, so each concept keeps its best.
    np.maximum.at(features[:, _AT["cover"]], at, cover[covered] ** 3)
    np.maximum.at(features[:, _AT["title_cover"]], at, title_cover[covered] ** 3)
    features[at, _AT["mass"]] = cover[covered] ** 3 * np.log1p(index.mass[covered])
    shares = index.shares[covered]
    rarest = np.minimum.reduceat(commonness[shares.indices], shares.indptr[:-1])
    features[at, _AT["boilerplate"]] = cover[covered] ** 3 * np.sqrt(rarest)
    features[at, _AT["title_boilerplate"]] = title_cover[covered] ** 3 * np.sqrt(rarest)

    for row, values in _whole_term_features(index, texts, worded, whole).items():
        place = np.searchsorted(rows, row)
        for name, value in values.items():
            features[place, _AT[name]] = value
    features[:, _AT["repeats"]] = np.log1p(features[:, _AT["repeats"]])
    _add_graph_features(index, rows, features)
    return Matches(rows, features, terms)


def _cosine(idf: NDArray, by_stem: sparse.csr_array, columns: list[int]) -> NDArray:
    present, counts = np.unique(np.array([c for c in columns if c >= 0], int), return_counts=True)
    weights = (1 + np.log(counts)) * idf[present]
    return (weights / max(float(np.linalg.norm(weights)), 1e-9)) @ by_stem[present]


def _cover(
    index: TermIndex, worded: list[list[int]]
) -> tuple[NDArray[np.float32], NDArray[np.float32], dict[int, list[int]]]:
    """Each term's best cover by one sentence and by the title, and each sentence's whole terms."""
    best = np.zeros(len(index.owner), np.float32)
    in_title = np.zeros_like(best)
    whole: dict[int, list[int]] = defaultdict(list)
    for first in range(0, len(worded), _WINDOW):
        window = worded[first : first + _WINDOW]
        present = np.array(sorted({c for sentence in window for c in sentence} - {-1}), int)
        bound = np.ones(len(present), np.float32) @ index.shares_by_stem[present]
        terms = np.flatnonzero(bound >= _LEAST_COVER)
        terms = terms[np.argsort(-bound[terms], kind="stable")[:_TERMS_A_WINDOW]]
        holds = np.zeros((len(present), len(window)), np.float32)
        for place, sentence in enumerate(window):
            holds[np.searchsorted(present, [c for c in sentence if c >= 0]), place] = 1
        cover = index.shares[terms][:, present] @ holds
        best[terms] = np.maximum(best[terms], cover.max(axis=1))
        if first == 0:
            in_title[terms] = cover[:, 0]
        for term, place in zip(*np.nonzero(cover >= _WHOLE), strict=True):
            whole[first + int(place)].append(int(terms[term]))
    return best, in_title, whole


def _whole_term_features(
    index: TermIndex, texts: list[str], worded: list[list[int]], whole: dict[int, list[int]]
) -> dict[int, dict[str, float]]:
    found: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for place in sorted(whole):
        pairs = set(pairwise(worded[place]))
        terms = sorted(whole[place], key=lambda t: -index.mass[t])[:_WHOLE_TERMS_A_SENTENCE]
        named: dict[frozenset[int], list[int]] = defaultdict(list)
        for term in terms:
            named[frozenset(index.columns(term))].append(term)
        phrases = {term for term in terms if index.is_phrase(term, pairs)}
        longer = [s for s, same in named.items() if len(s) > 1 and not phrases.isdisjoint(same)]
        for stems, same in named.items():
            own = not any(stems < other for other in longer)
            for term in same:
                values, phrase = found[int(index.owner[term])], term in phrases
                values.setdefault("early", 1 / (1 + place) ** 0.5)
                values.setdefault("rivals", np.log(len(same)))
                verbatim = phrase and own and _is_verbatim(index.names[term], texts[place])
                flags = {
                    "whole": True,
                    "phrase": phrase,
                    "title_phrase": phrase and place == 0,
                    "own": phrase and own,
                    "title_own": phrase and own and place == 0,
                    "verbatim": verbatim,
                    "title_verbatim": verbatim and place == 0,
                    "title_opening": place == 0 and not stems.isdisjoint(worded[0][:2]),
                    "by_label": phrase and index.kind[term] == LABEL,
                }
                values.update((name, 1.0) for name, holds in flags.items() if holds)
        for row in {int(index.owner[term]) for term in phrases}:
            found[row]["repeats"] += 1
    return found


def _is_verbatim(name: str, sentence: str) -> bool:
    """Tells "Marches" from "March". Some taxonomies begin every name with a capital."""
    return name in sentence or name.lower() in sentence


def _add_graph_features(index: TermIndex, rows: NDArray[np.intp], features: NDArray) -> None:
    strength = np.zeros(len(index.ids), np.float32)
    strength[rows] = features[:, _AT["own"]] * features[:, _AT["cosine"]]
    related, parents = index.related, index.parents
    for name, values in {
        "related_support": related @ strength,
        "parent_support": parents @ strength,
        "child_support": strength @ parents,
        "names": index.term_counts,
        "links": np.diff(related.indptr),
        "children": np.bincount(parents.indices, minlength=len(strength)),
    }.items():
        features[:, _AT[name]] = np.log1p(values[rows])
