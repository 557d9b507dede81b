"""The label groups of the Meta-LMTC paper."""

FREQUENT = 50
"""A concept with fewer finished documents is few-shot."""
GROUPS = ("frequent", "few-shot", "unseen")


def use_of(count: int) -> str:
    """The group of a concept that so many finished documents have."""
    return "frequent" if count >= FREQUENT else "few-shot" if count else "unseen"
