"""What a check reports, and the notes of a taxonomy."""

from dataclasses import dataclass
from typing import Literal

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
    """What tells each choice from the others, where their labels hardly do."""
    replaces: tuple[str, ...] = ()
    """Those of its concepts that go when a choice is taken, apart from that choice itself."""


@dataclass(frozen=True, slots=True)
class FindingKind:
    title: str
    remedy: Literal["remove", "complete", "add", "replace", "reorder"]
    """Remove a finding's concept, lead down from it, add a choice, put a choice in the place of
    what it `replaces`, or let a choice come first."""


@dataclass(frozen=True, slots=True)
class Note:
    """A note that is in force at a concept."""

    kind: str
    text: str
    stated_on: str
    """The concept itself, or the ancestor that it inherits the note from."""


@dataclass(frozen=True, slots=True)
class NoteKind:
    title: str
    instruction: bool = False
    """Instructions are shown first. Other notes run to paragraphs at a chapter."""


def key(kind: str, *parts: str) -> str:
    return "|".join((kind, *parts))
