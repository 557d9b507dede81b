"""Compare two versions on the held-out documents that both were scored on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from lmtc_assist.wording import counted

_LEAST_LOSS = 0.01
_FEWEST_FOR_AN_INTERVAL = 5
_COLLAPSE = 0.6


@dataclass(frozen=True)
class Comparison:
    """Mean nDCG@5, as fractions of 1."""

    documents: int
    before: float
    after: float
    low: float
    """With `high`, the 95% paired t interval of `after - before`."""
    high: float

    @property
    def difference(self) -> float:
        return self.after - self.before

    @property
    def clearly_worse(self) -> bool:
        """By the interval or, since a few documents leave that wide open, by a very large loss."""
        loss = -self.difference
        sure = self.documents >= _FEWEST_FOR_AN_INTERVAL and self.high < 0 and loss >= _LEAST_LOSS
        return sure or loss >= _COLLAPSE / self.documents**0.5

    def __str__(self) -> str:
        return (
            f"{100 * self.difference:+.1f} points of nDCG@5 "
            f"on {counted(self.documents, 'held-out document')} "
            f"(95% interval {100 * self.low:+.1f} to {100 * self.high:+.1f})"
        )


def compare(before: Mapping[str, float], after: Mapping[str, float]) -> Comparison | None:
    """From each document's score under each version. None if they share no document."""
    if not (shared := sorted(before.keys() & after.keys())):
        return None
    old, new = (np.array([scores[key] for key in shared]) for scores in (before, after))
    count, gains = len(shared), new - old
    margin = stdtrit(count - 1, 0.975) * gains.std(ddof=1) / count**0.5 if count > 1 else np.inf
    low, high = np.clip([gains.mean() - margin, gains.mean() + margin], -1, 1).tolist()
    return Comparison(count, float(old.mean()), float(new.mean()), low, high)
