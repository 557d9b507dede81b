"""A code system's own knowledge of how people write, which a taxonomy's names lack."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import ClassVar, Literal, NamedTuple

from lmtc_assist.text import AnalyzedText


class Edit(NamedTuple):
    """One change that a project has made to the lexicon."""

    kind: Literal["wording", "abbreviation"]
    words: str
    meaning: str
    """A wording's concept, or an abbreviation's expansion."""
    removed: bool = False


class Statement(NamedTuple):
    """Words of one sentence that a lexicon takes for a concept."""

    places: tuple[tuple[int, int], ...]
    """In `AnalyzedText.normal`."""
    wording: str
    qualifiers: tuple[str, ...]
    """Less those that the wording itself has: a family history is not "about a relative"."""


class Reading(NamedTuple):
    """All that a text says of one concept."""

    statements: Sequence[Statement]
    """Best first."""
    values: Mapping[str, float]
    """By the names in `Lexicon.features`. One that is missing is 0."""


class Fit(IntEnum):
    """How a wording fits what someone typed."""

    WHOLE = 0
    BEGUN = 1
    """It has all that was typed, and more."""
    WITHIN = 2
    """More was typed than it has."""


Names = Callable[[Sequence[Sequence[str]]], Iterable[tuple[int, str, str]]]
"""Given each sentence's stems, it finds the taxonomy's own names that one holds whole, and gives
the sentence's number, the concept and the name."""


class Lexicon(ABC):
    """Safe to share between threads."""

    features: ClassVar[Sequence[str]]
    """What describes a reading. A ranker's parameters have a weight for each."""

    @abstractmethod
    def read(self, text: AnalyzedText, names: Names) -> dict[str, Reading]:
        """By concept."""

    @abstractmethod
    def search(self, typed: str) -> list[tuple[str, str, Fit]]:
        """Concepts, best first, each with its wording."""

    @abstractmethod
    def expansions(self, typed: str) -> list[str]:
        """What was typed, with its abbreviations spelled out in each of their senses."""

    @abstractmethod
    def wordings(self, concept: str) -> list[str]: ...

    @abstractmethod
    def senses(self, abbreviation: str) -> list[str]: ...

    @abstractmethod
    def same(self, wording: str, other: str) -> bool:
        """Whether two wordings match the same words."""
