"""How well a document's words match each concept's names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest.arrays import places, sum_rows
from lmtc_assist.suggest.matching import matcher
from lmtc_assist.suggest.matching.terms import Boilerplate, TermIndex
from lmtc_assist.systems.base import LABEL
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.compounds import Splitter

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
_AT = {name: line for line, name in enumerate(FEATURES)}
_COVERS = tuple(
    _AT[n] for n in ("cover", "title_cover", "mass", "boilerplate", "title_boilerplate")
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
    shares: NDArray[np.float32]
    """How much of that term it holds."""
    whole: matcher.Whole
    worded: matcher.Worded

    def find(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which of some concepts are among these, and where."""
        at = self.rows.searchsorted(rows)
        matched = at < self.rows.searchsorted(rows, "right")
        return matched, at[matched]


def match(
    index: TermIndex,
    texts: Sequence[AnalyzedText],
    boilerplate: Boilerplate,
    splitter: Splitter | None = None,
) -> list[Matches]:
    """Match every sentence of each text. Sentence 0 is the title, even if it is empty."""
    worded = [matcher.Worded.of(text, index, splitter) for text in texts]
    covers = [matcher.cover(index, own) for own in worded]
    found = [_matches(index, boilerplate, *own) for own in zip(worded, covers, strict=True)]
    for matches, text in zip(found, texts, strict=True):
        feature = dict(zip(FEATURES, matches.features.T, strict=True))
        at = matches.rows.searchsorted(index.owner[matches.whole.term])
        _add_mentions(feature, at, matches.whole, index, text)
        _add_graph(feature, matches.rows, index)
    return found


def _matches(
    index: TermIndex,
    boilerplate: Boilerplate,
    worded: matcher.Worded,
    covers: matcher.Covers,
) -> Matches:
    cosine = sum_rows(index.bags_by_stem, *_bag(worded.columns, boilerplate.idf))
    title = _bag(worded.columns[: worded.starts[1]], boilerplate.idf)
    rows = (cosine > 0).nonzero()[0]
    table = np.zeros((len(FEATURES), len(rows)), np.float32)
    table[_AT["cosine"]] = cosine[rows] / cosine.max(initial=1e-9)
    table[_AT["title_cosine"]] = sum_rows(index.labels_by_stem, *title)[rows]
    about = index.owner, index.mass, boilerplate.rarest, places(rows, len(index.ids))
    terms = _add_covers(table, _COVERS, covers.best, covers.title, *about)
    shares = np.where(terms < 0, 0, covers.best[terms])
    return Matches(rows, table.T, terms, covers.sentence[terms], shares, covers.whole, worded)


@compiled
def _bag(columns: NDArray, idf: NDArray) -> tuple[NDArray, NDArray]:
    """A text's stems, with their TF-IDF weights, of length 1."""
    counts = np.zeros(len(idf), np.int32)
    present, weights = np.empty(len(columns), np.intp), np.empty(len(columns), np.float32)
    filled, squares = 0, 1e-18
    for column in columns:
        if column >= 0:
            present[filled] = column
            filled += counts[column] == 0
            counts[column] += 1
    for n in range(filled):
        weights[n] = (1 + np.log(counts[present[n]])) * idf[present[n]]
        squares += weights[n] ** 2
    for n in range(filled):
        weights[n] /= np.sqrt(squares)
    return present[:filled], weights[:filled]


@compiled
def _add_covers(
    table: NDArray,
    lines: tuple[int, ...],
    best: NDArray,
    title: NDArray,
    owner: NDArray,
    masses: NDArray,
    rarest: NDArray,
    place: NDArray,
) -> NDArray[np.int32]:
    """Fill the table's `_COVERS`. Returns each concept's term that says most, or -1."""
    cover, title_cover, mass, boilerplate, title_boilerplate = lines
    terms = np.empty(table.shape[1], np.int32)
    for at in range(len(terms)):
        terms[at] = -1
    for term in range(len(best)):
        if best[term] > 0 and place[owner[term]] >= 0:
            at, held, in_title = place[owner[term]], best[term] ** 3, title[term] ** 3
            table[cover, at] = max(table[cover, at], held)
            table[title_cover, at] = max(table[title_cover, at], in_title)
            said = np.float32(held * np.log1p(masses[term]))
            if said > table[mass, at]:
                terms[at], table[mass, at] = term, said
                table[boilerplate, at] = held * rarest[term]
                table[title_boilerplate, at] = in_title * rarest[term]
    return terms


def _add_mentions(
    feature: dict[str, NDArray],
    at: NDArray[np.intp],
    mentions: matcher.Whole,
    index: TermIndex,
    text: AnalyzedText,
) -> None:
    """`at` is the place of each mention's concept among the matches."""
    in_title, phrase, own = mentions.sentence == 0, mentions.phrase, mentions.own
    verbatim, sentences = own.copy(), [text.normal[start:end] for start, end in text.sentences]
    names = map(index.names.__getitem__, mentions.term[own].tolist())
    spelled = zip(names, map(sentences.__getitem__, mentions.sentence[own].tolist()), strict=True)
    # It tells "Marches" from "March". Some taxonomies begin every name with a capital.
    verbatim[own] = [name in sentence or name.lower() in sentence for name, sentence in spelled]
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
    said = np.unique(at[phrase] * len(sentences) + mentions.sentence[phrase]) // len(sentences)
    feature["repeats"][said] = np.log1p(np.bincount(said)[said])


def _add_graph(feature: dict[str, NDArray], rows: NDArray[np.intp], index: TermIndex) -> None:
    named = (feature["own"] > 0).nonzero()[0]
    support = rows[named], feature["cosine"][named]
    for name, links in {
        "related_support": index.related_to,
        "parent_support": index.children,
        "child_support": index.parents,
    }.items():
        np.log1p(sum_rows(links, *support).take(rows), out=feature[name])
    for name, values in zip(("names", "links", "children"), index.log_counts, strict=True):
        feature[name][:] = values[rows]
