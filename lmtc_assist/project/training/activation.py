"""Whether a new version is put to use when its job ends."""

from typing import Final, Literal

from lmtc_assist.jobs.comparison import Comparison

UNLESS_WORSE: Final = "unless-worse"
Activate = bool | Literal["unless-worse"] | None
"""Always, never, unless it is clearly worse, or by default only if it passes the gate."""

ENOUGH_HELD_OUT = 20
"""With fewer held-out documents, a version is judged by cross-validation on at least as many."""


def objection(
    activate: Activate,
    comparison: Comparison | None,
    paused: bool,
    overtaken: bool,
    cross_validated: int = 0,
) -> str | None:
    """Why a new version must wait for a person. `comparison` sets it against the active one.

    `cross_validated` counts the documents on which its own ranker beat the fixed weights, if any.
    """
    if isinstance(activate, bool):
        return None if activate else "the request was to leave it inactive"
    worse = comparison is not None and comparison.clearly_worse
    clearly_worse = f"it did clearly worse, by {comparison}" if worse else None
    if activate == UNLESS_WORSE:
        return clearly_worse
    if paused:
        return "automatic activation was paused"
    if overtaken:
        return "the active version changed while it trained"
    if comparison is None or comparison.documents < ENOUGH_HELD_OUT:
        if cross_validated >= ENOUGH_HELD_OUT:
            return clearly_worse
        count = comparison.documents if comparison else 0
        return f"it takes {ENOUGH_HELD_OUT} held-out documents to judge it, and it had {count}"
    return f"it did worse, by {comparison}" if comparison.difference < 0 else None
