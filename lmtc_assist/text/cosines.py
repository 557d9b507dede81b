"""The TF-IDF cosines of a few texts with each other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled
from lmtc_assist.text.features import Terms, Tfidf


def cosines(tfidf: Tfidf, texts: Sequence[Terms]) -> NDArray[np.float64]:
    """(2, texts, texts): the bodies' and the titles' parts of each two texts' cosine."""
    return _cosines(*tfidf.weigh(texts), tfidf.first_title_column)


@compiled
def _cosines(weights: NDArray, columns: NDArray, starts: NDArray, first_title: int) -> NDArray:
    """Cells of one column are chained through a hash table, so only shared words cost time."""
    texts, size = len(starts) - 1, 1
    while size < 2 * len(columns):
        size *= 2
    latest = np.full(size, -1, np.int32)
    before, owner = np.empty(len(columns), np.int32), np.empty(len(columns), np.int32)
    products = np.zeros((2, texts, texts))
    for text in range(texts):
        for at in range(starts[text], starts[text + 1]):
            slot = columns[at] & (size - 1)
            while latest[slot] >= 0 and columns[latest[slot]] != columns[at]:
                slot = (slot + 1) & (size - 1)
            before[at], owner[at], latest[slot] = latest[slot], text, at
            block, other = int(columns[at] >= first_title), at
            while other >= 0:
                products[block, text, owner[other]] += weights[at] * weights[other]
                other = before[other]
        for other in range(text):
            products[0, other, text] = products[0, text, other]
            products[1, other, text] = products[1, text, other]
    return products
