"""How much the model would learn from a document, judged by its suggestions."""

import math
from collections.abc import Iterable

from lmtc_assist.suggest.engine import Suggestion

SUGGESTIONS = 20
"""How many of a document's best suggestions to judge it by."""


def uncertainty(suggestions: Iterable[Suggestion]) -> float:
    """Higher for uncertain suggestions, and for likely ones whose concept has few examples.

    Each suggestion adds the bits that a decision on it would settle, and the chance that it
    brings an example. An example counts in full for an unseen concept, and a tenth at 99.
    """
    return sum(_bits(s.score) + s.score / math.sqrt(1 + s.seen) for s in suggestions)


def _bits(chance: float) -> float:
    return -sum(p * math.log2(p) for p in (chance, 1 - chance) if 0 < p < 1)
