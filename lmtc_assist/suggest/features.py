"""The ranker's features. None says which concept a candidate is, so they carry over to any."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.compiled import compiled
from lmtc_assist.suggest import lexical, semantic
from lmtc_assist.suggest.arrays import cells, places
from lmtc_assist.suggest.boosting import Features
from lmtc_assist.suggest.candidates import Case, Shortlist

CONTEXT = ("denied", "hedged", "historical", "family")
"""The share of a concept's mentions under each of `context.KINDS`. Finding them takes time."""

_ANCHORS = 5
_MOST_KNOWN = 12
_RIDGE = 0.5
_KNOWN_IN_KERNEL = 0.05


@dataclass(frozen=True)
class _Context:
    case: Case
    found: Shortlist
    keys: NDArray[np.intp]
    """Each candidate's key among the precedents."""
    place: NDArray[np.int32]
    """Each concept's place among the candidates, or -1."""


def describe(
    cases: Sequence[Case], lists: Sequence[Shortlist], with_context: bool = True
) -> list[Features]:
    """The features of each case's list."""
    contexts = []
    for case, found in zip(cases, lists, strict=True):
        keys = case.knowledge.precedents.first_concept_key + found.rows
        contexts.append(
            _Context(case, found, keys, places(found.rows, len(case.knowledge.index.ids)))
        )
    worded = [_words(context, with_context) for context in contexts]
    for context, (features, mentions) in zip(contexts, worded, strict=True):
        features |= _relatives(context, mentions)
    for step in (_signals, _neighbours, _companions, _branches):
        for context, (features, _) in zip(contexts, worded, strict=True):
            features |= step(context)
    return [features for features, _ in worded]


def _signals(context: _Context) -> Features:
    case, found, rows = context.case, context.found, context.found.rows
    belief = found.belief * ~found.known
    features: Features = {
        "prior": found.prior,
        "prior_rank": _ranks(belief),
        "prior_best": belief.max(initial=0),
        "prior_total": belief.sum(),
        "lexical": found.lexical,
        "lexical_gap": found.lexical - case.lexical.max(initial=0),
        "frequency": found.frequency,
        "linear": case.linear[rows],
        "linear_gap": case.linear[rows] / np.fmax.reduce(case.linear[rows], initial=1e-3),
        "length": len(case.reading.terms),
        "known": found.known.sum(),
        "known_prior": found.prior[found.known].sum(),
    }
    features |= {name: values[rows] for name, values in case.knowledge.structure.traits.items()}
    features |= dict(zip(semantic.FEATURES, case.semantic(rows), strict=True))
    features["semantic_gap"] = features["semantic"] - case.semantic_best
    return features


def _words(context: _Context, with_context: bool) -> tuple[Features, NDArray]:
    """How a concept's names match, and how often the same words were right before.

    Also each candidate's rarest matched stem, which stands for the mention that it explains.
    """
    case, rows = context.case, context.found.rows
    index, structure, matches = case.knowledge.index, case.knowledge.structure, case.reading.matches
    at = np.flatnonzero(context.place[matches.rows] >= 0)
    matched = context.place[matches.rows[at]]
    table = np.zeros((len(lexical.FEATURES), len(rows)), np.float32)
    table[:, matched] = matches.features.T.take(at, axis=1)
    features: Features = dict(zip(lexical.FEATURES, table, strict=True))

    labels = structure.first_term[rows]
    terms = labels.copy()
    terms[matched] = np.where(matches.terms[at] < 0, labels[matched], matches.terms[at])
    precedents, stems = case.knowledge.precedents, structure.key_stems[terms]
    owners, columns, shares = cells(
        index.shares, np.concatenate([terms, labels]) % len(index.owner)
    )
    covers = np.bincount(owners, shares * (case.counts[columns] > 0), minlength=2 * len(rows))
    term_cover, label_cover = covers.reshape(2, -1)
    features |= {
        "term_kind": index.kind[terms],
        "term_length": structure.lengths[terms],
        "term_cover": term_cover,
        "term_missing": (1 - term_cover) * index.mass[terms],
        "label_cover": label_cover,
        "label_missing": (1 - label_cover) * index.mass[labels],
    }
    if (nameless := terms < 0).any():  # Such as "To be": those took the last term's values.
        features = {name: np.where(nameless, 0, values) for name, values in features.items()}
    for name, keys in (("title", stems + precedents.first_title_key), ("text", stems)):
        present = (case.counts[keys] > 0) & (terms >= 0)[:, None]
        some = np.flatnonzero(present.any(axis=1))
        rarest = keys[some, present[some].argmax(axis=1)]
        asked = np.where(present[some], keys[some], rarest[:, None])
        tries, hits = np.full((2, len(rows)), np.nan, np.float32)
        tries[some] = precedents.count(asked, case.visible)
        hits[some] = precedents.count(np.column_stack([context.keys[some], asked]), case.visible)
        features[f"{name}_tries"] = tries
        features[f"{name}_precision"] = (hits + 0.1) / (tries + 1)
        features[f"{name}_recall"] = (hits + 0.5) / (context.found.frequency + 1)
    mentions = -1 - np.arange(len(rows))
    mentions[some] = rarest
    repeats, flagged = np.zeros(len(rows)), np.zeros((len(CONTEXT), len(rows)))
    repeats[some] = case.counts[asked].min(axis=1)
    if with_context:
        flagged[:, some] = (case.flagged[:, asked] / case.counts[asked]).max(axis=2).clip(max=1)
    return features | {"mentions": repeats, **dict(zip(CONTEXT, flagged, strict=True))}, mentions


def _neighbours(context: _Context) -> Features:
    """Votes under several weightings, and a ridge regression fitted to the neighbours alone."""
    case, found = context.case, context.found
    has = case.ballots.having(found.rows)
    known = np.hstack([has[:, found.known], has @ found.inside.T > 0])
    agreement = known.sum(axis=1) / max(known.shape[1], 1)
    if len(found.inside):  # A neighbour with labels elsewhere agrees less.
        agreement -= has[:, ~found.inside.any(axis=0)].sum(axis=1) / has.sum(axis=1).clip(min=1)
    whole, title, kernel = case.similarities
    weights = np.exp([6 * whole, 40 * whole, 20 * title, 20 * (whole - title), 10 * whole])
    weights[-1] *= np.exp(5 * agreement)
    weights /= weights.sum(axis=1, keepdims=True).clip(min=1e-9)
    names = ("vote_broad", "vote_sharp", "vote_title", "vote_text", "vote_agreeing")
    features: Features = dict(zip(names, weights @ has, strict=True))
    kernel = kernel + _KNOWN_IN_KERNEL * known @ known.T + _RIDGE * np.eye(len(whole))
    ridge = np.linalg.solve(kernel, whole + _KNOWN_IN_KERNEL * known.sum(axis=1)) @ has
    expected = weights[-1] @ case.ballots.sizes
    return features | {
        "ridge": ridge,
        "ridge_gap": ridge - ridge[~found.known].max(initial=0),
        "vote": found.voted[:, 0],
        "nearest": found.voted[:, 1],
        "nearest_gap": found.voted[:, 1]
        - (case.ballots.finished[0].similarity if len(whole) else 0),
        "nearest_of_all": whole.max(initial=0),
        "agreement": weights[-1] @ agreement,
        "still_expected": expected - found.known.sum(),
    }


def _relatives(context: _Context, mentions: NDArray) -> Features:
    """Support and rivalry from likely and from known concepts nearby in the taxonomy."""
    found, structure, rows = context.found, context.case.knowledge.structure, context.found.rows
    belief = found.belief * ~found.known
    above = _links(structure.above, context)
    related = _links(context.case.knowledge.index.related, context)
    features: Features = {}
    for name, (own, other) in (("above", above), ("below", above[::-1]), ("related", related)):
        features[f"{name}_likely"] = np.bincount(own, belief[other], len(rows))
        features[f"{name}_known"] = np.bincount(own, found.known[other], len(rows))
    families = {"sibling": structure.parent[rows], "group": structure.group[rows]}
    for name, keys in (families | {"mention": mentions}).items():
        family = _first_equal(keys)
        features[f"{name}_likely"] = np.bincount(family, belief)[family] - belief
        features[f"{name}_known"] = np.bincount(family, found.known)[family]
        features[f"{name}_lead"] = belief / _family_best(family, belief).clip(min=1e-12)
        if name != "group":
            features[f"{name}_lexical"] = found.lexical - _family_best(family, found.lexical)
            usage = np.bincount(family, found.frequency)[family]
            features[f"{name}_usage"] = (found.frequency + 0.1) / (usage + 1)
    return features


def _links(matrix: sparse.csr_array, context: _Context) -> tuple[NDArray, NDArray]:
    """The two ends of each link between candidates."""
    own, columns, _ = cells(matrix, context.found.rows)
    other = context.place[columns]
    return own[other >= 0], other[other >= 0]


def _companions(context: _Context) -> Features:
    """How often a candidate goes with the likeliest concepts, and with the known ones."""
    found, keys, precedents = context.found, context.keys, context.case.knowledge.precedents
    likely = np.argsort(-found.belief * ~found.known, kind="stable")[:_ANCHORS]
    known = np.flatnonzero(found.known & (found.frequency > 0))
    known = known[np.argsort(found.frequency[known], kind="stable")[:_MOST_KNOWN]]
    anchors = np.concatenate([likely, known])
    sets = (precedents.having(keys[[anchor]], context.case.visible) for anchor in anchors)
    both = np.array([precedents.count(keys[:, None], documents) for documents in sets])
    both[np.arange(len(anchors)), anchors] = 0
    follows = both / (found.frequency[anchors, None] + 1)
    needs = both / (found.frequency + 1)
    weights = (found.belief * ~found.known)[likely, None]
    features: Features = {
        "follows_likely": (weights * follows[: len(likely)]).sum(axis=0),
        "needs_likely": (weights * needs[: len(likely)]).max(axis=0),
    }
    names = ("follows_known", "follows_known_most", "needs_known", "follows_all", "all_known")
    if not len(known):
        return features | dict.fromkeys(names, np.nan)
    follows, needs = follows[len(likely) :], needs[len(likely) :]
    with_all = precedents.having(keys[known], context.case.visible)
    cases = int(np.bitwise_count(with_all).sum())
    exact = precedents.count(keys[:, None], with_all) / (cases + 1)
    values = (follows.mean(axis=0), follows.max(axis=0), needs.max(axis=0), exact, cases)
    return features | dict(zip(names, values, strict=True))


def _branches(context: _Context) -> Features:
    """A known grouping node holds at least one label, so its best candidate is likely."""
    found, inside = context.found, context.found.inside
    names = ("in_branch", "branch_share", "branch_lead", "branch_open")
    if not len(inside):
        return {"branches": 0, **dict.fromkeys(names, np.nan)}
    belief = inside * found.belief
    values = (
        inside.sum(axis=0),
        (belief / belief.sum(axis=1, keepdims=True).clip(min=1e-12)).max(axis=0),
        (belief / belief.max(axis=1, keepdims=True).clip(min=1e-12)).max(axis=0),
        inside[~inside[:, found.known].any(axis=1)].sum(axis=0),
    )
    return {"branches": len(inside), **dict(zip(names, values, strict=True))}


@compiled
def _first_equal(keys: NDArray) -> NDArray[np.intp]:
    first = np.zeros(len(keys), np.intp)
    for n in range(len(keys)):
        while keys[first[n]] != keys[n]:
            first[n] += 1
    return first


def _family_best(family: NDArray[np.intp], values: NDArray) -> NDArray:
    best = values.copy()
    np.maximum.at(best, family, values)
    return best[family]


def _ranks(values: NDArray) -> NDArray[np.intp]:
    return (-values).argsort(kind="stable").argsort()
