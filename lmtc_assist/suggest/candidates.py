"""The concepts that the ranker weighs for a document: the best of each signal."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from lmtc_assist.suggest.arrays import Features, best
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import BRANCH_QUOTA, RARE, Query, Shortlist
from lmtc_assist.suggest.ranking import fixed
from lmtc_assist.suggest.signals import Signal

States = Mapping[Signal, Any]
"""What each signal makes of one document."""

_RARE_QUOTA = 15


def mention_lists(states: States, concept: str, brief: bool = False) -> list[Iterable[Mention]]:
    """Each signal's. One that has read another's names more closely speaks for both."""
    found = {s.name: s.mentions(state, concept, brief) for s, state in states.items()}
    overruled = {name for s in states if s.overrules and found[s.name] for name in s.overrules}
    return [mentions for name, mentions in found.items() if name not in overruled]


def shortlist(index: CorpusIndex, states: States, query: Query) -> Shortlist:
    """Each signal's kept rows, and the best of their pooled ones by the prior.

    Rare concepts, each known grouping node and the listed concepts have a quota of their own.
    """
    known, listed, kept, pool = np.zeros((4, len(index.ids)), bool)
    known[query.known] = kept[query.known] = listed[query.among] = True
    for signal, state in states.items():
        proposed = signal.candidates(state, query)
        kept[np.asarray(proposed.kept, np.intp)] = pool[np.asarray(proposed.pooled, np.intp)] = True
    pool |= kept | listed
    pool[query.never] = known[query.never]
    pool[query.rejected] = False
    rows = np.flatnonzero(pool)

    inside = query.branches[:, rows]
    features = index.usage(rows, query.document.id, query.visible)
    features["outside"] = inside.sum(axis=0) == 0 if len(inside) else False
    for signal, state in states.items():
        features |= signal.features(state, query, rows)
    features["prior"] = prior = fixed.prior(features, query.parameters)

    depth = query.depth - len(query.never)
    kept[best(rows, prior, depth)] = True
    quotas = [(features["frequency"] <= RARE, _RARE_QUOTA), (listed[rows], depth)]
    for which, most in (*quotas, *((branch, BRANCH_QUOTA) for branch in inside)):
        kept[best(rows[which], prior[which], most)] = True
    at = np.flatnonzero(kept[rows])
    features = {n: v[at] if isinstance(v, np.ndarray) else v for n, v in features.items()}
    return Shortlist(rows[at], known[rows[at]], inside[:, at], prior[at], features, len(known))


def describe(states: States, query: Query, found: Shortlist, wanted: Collection[str]) -> Features:
    """Every feature that trees may use."""
    belief = found.belief
    features = found.features | {
        "prior_rank": (-belief).argsort(kind="stable").argsort(),
        "prior_best": belief.max(initial=0),
        "prior_total": belief.sum(),
        "known": found.known.sum(),
        "known_prior": found.prior[found.known].sum(),
    }
    for signal, state in states.items():
        features |= signal.tree_features(state, query, found, wanted)
    return features
