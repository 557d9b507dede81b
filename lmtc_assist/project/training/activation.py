"""Whether a new version is put to use when its job ends."""

from typing import Final, Literal

from lmtc_assist.jobs.comparison import Comparison

UNLESS_WORSE: Final = "unless-worse"
Activate = bool | Literal["unless-worse"] | None
"""Always, never, unless it is clearly worse, or by default only if it passes the gate."""

ENOUGH_HELD_OUT = 20
"""With fewer held-out documents, a version never passes the gate."""


def objection(
    activate: Activate, comparison: Comparison | None, paused: bool, overtaken: bool
) -> str | None:
    """Why a new version must wait for a person. `comparison` sets it against the active one."""
    if isinstance(activate, bool):
        return None if activate else "the request was to leave it inactive"
    if activate == UNLESS_WORSE:
        clearly = comparison is not None and comparison.clearly_worse
        return f"it did clearly worse, by {comparison}" if clearly else None
    if paused:
        return "automatic activation was paused"
    if overtaken:
        return "the active version changed while it trained"
    if comparison is None or comparison.documents < ENOUGH_HELD_OUT:
        count = comparison.documents if comparison else 0
        return f"it takes {ENOUGH_HELD_OUT} held-out documents to judge it, and it had {count}"
    return f"it did worse, by {comparison}" if comparison.difference < 0 else None
