"""A text in a few words, so that a transformer learns what all of it is about in one short pass."""

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.text import AnalyzedText, Tfidf
from lmtc_assist.text.features import SUBLINEAR

_UNNAMED = 0.5
"""What is left of the weight of a word that no concept's name has, such as a person's name."""


def keywords(
    text: AnalyzedText,
    frequencies: Tfidf,
    named: NDArray[np.uint32],
    most: int,
    known_only: bool = False,
) -> list[str]:
    """The `most` words with the highest TF-IDF, in lower case and in the order of the text.

    `named` has the hashes of the stems in the taxonomy's names, ascending. A stem counts once, as
    it is first written, and numbers never do. With `known_only`, nor do those that `frequencies`
    lacks.
    """
    ids, first, counts = np.unique(text.tokens.ids, return_index=True, return_counts=True)
    # The last entry, for words of no training document, is what column -1 finds.
    rarity = np.append(frequencies.idf, 0 if known_only else frequencies.idf.max(initial=1))
    weights = SUBLINEAR[counts.clip(max=255)] * rarity[frequencies.find(ids)]
    # Not `np.isin`, which would sort all of the names' stems for every text.
    weights *= np.where(named.searchsorted(ids) < named.searchsorted(ids, "right"), 1, _UNNAMED)
    found: dict[int, str] = {}
    for token in first[np.lexsort((first, -weights))][: np.count_nonzero(weights)].tolist():
        if len(found) == most:
            break
        word = text.normal[text.tokens.starts[token] : text.tokens.ends[token]]
        if word[0].isalpha():
            found[token] = word.lower()
    return [found[token] for token in sorted(found)]
