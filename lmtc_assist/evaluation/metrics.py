"""Ranking metrics, as fractions of 1."""

import math
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

METRICS = ("P", "R", "RP", "nDCG", "MAP")


def score_ranking(ranked: Sequence[str], gold: Collection[str], k: int) -> dict[str, float]:
    """One document's figures. `gold` must not be empty.

    P divides the hits in the top k by k, even if the list is shorter; R by the gold labels; RP
    by the smaller of the two. MAP runs over the whole list, whatever k is.
    """
    ranks = [rank for rank, concept in enumerate(ranked, 1) if concept in gold]
    hits = [rank for rank in ranks if rank <= k]
    best = min(k, len(gold))
    return {
        "P": len(hits) / k,
        "R": len(hits) / len(gold),
        "RP": len(hits) / best,
        "nDCG": _gain(hits) / _gain(range(1, best + 1)),
        "MAP": sum(found / rank for found, rank in enumerate(ranks, 1)) / len(gold),
    }


def mean_scores(
    rankings: Iterable[Sequence[str]], golds: Iterable[Collection[str]], k: int, at_least: int = 1
) -> dict[str, float]:
    """The means over documents with `at_least` gold labels, and their count as `documents`.

    With no such document there is only the count.
    """
    pairs = zip(rankings, golds, strict=True)
    rows = [score_ranking(ranked, gold, k) for ranked, gold in pairs if len(gold) >= at_least]
    means = {name: fmean(row[name] for row in rows) for name in METRICS} if rows else {}
    return {"documents": len(rows), **means}


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
