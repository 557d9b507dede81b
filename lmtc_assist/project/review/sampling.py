"""Which documents are reviewed blind, and which twice.

Each draw reads its own digits of the text's fingerprint, so the two samples are independent of
one another and of the folds, and raising a share only adds documents.
"""

from collections.abc import Sequence

from lmtc_assist.store.review.decisions import (
    IMPORTER,
    UNRESOLVED,
    Event,
    Resolution,
    person,
    reviewers,
    standing,
)

_BLIND_DIGITS, _DOUBLE_DIGITS = slice(8, 16), slice(16, 24)


def is_blind(
    fingerprint: str, share: float, history: Sequence[Event], found: Resolution, curator: str
) -> bool:
    """Only a first review can be blind, and not one that has already taken a suggestion."""
    if not in_blind_sample(fingerprint, share) or found.seen_by(curator).done:
        return False
    apart = found.stage in UNRESOLVED
    return not any(
        event.kind == "accept" or _finishes(event)
        for event in standing(history)
        if not apart or person(event.curator) in (person(curator), IMPORTER)
    )


def in_blind_sample(fingerprint: str, share: float) -> bool:
    return _drawn(fingerprint[_BLIND_DIGITS], share)


def is_due_for_double(fingerprint: str, share: float, history: Sequence[Event]) -> bool:
    """Only a document that nobody has begun, so that a new share disturbs no one's work."""
    if not _drawn(fingerprint[_DOUBLE_DIGITS], share):
        return False
    events = standing(history)
    return not reviewers(events) and not any(e.kind == "double" or _finishes(e) for e in events)


def _drawn(digits: str, share: float) -> bool:
    return int(digits, 16) < share * 16 ** len(digits)


def _finishes(event: Event) -> bool:
    return event.kind in ("done", "settle") or (event.kind == "import" and event.payload["done"])
