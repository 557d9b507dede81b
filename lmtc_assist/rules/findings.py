"""What a check reports."""

from dataclasses import dataclass

NOT_BILLABLE = "not-billable"
SEVENTH_CHARACTER = "seventh-character"
EXCLUDES1 = "excludes1"
CODE_FIRST = "code-first"
USE_ADDITIONAL = "use-additional"
CANNOT_LEAD = "cannot-lead"
ANCESTOR = "ancestor"


@dataclass(frozen=True, slots=True)
class Finding:
    """A warning about a set of labels. A curator may override it."""

    key: str
    """The same whatever the labels' order and the other labels, so that an override lasts."""
    kind: str
    concepts: tuple[str, ...]
    message: str
    choices: tuple[str, ...] = ()
    """Concepts or groups that would resolve it."""
    captions: tuple[str, ...] = ()
    """For a seventh character: each choice's character and meaning."""


@dataclass(frozen=True, slots=True)
class Note:
    """A note of the tabular list that is in force at a concept."""

    kind: str
    text: str
    stated_on: str
    """The concept itself, or the ancestor that it inherits the note from."""


def key(kind: str, *parts: str) -> str:
    return "|".join((kind, *parts))
