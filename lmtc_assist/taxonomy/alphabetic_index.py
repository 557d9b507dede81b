"""An alphabetic index: a tree of terms that lead to a taxonomy's concepts, or to other terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

Target = TypeVar("Target")


class IndexCode(NamedTuple):
    printed: str
    """As the index shows it, such as `K02.-`."""
    ids: Sequence[str]
    """The ids that its concept may have, the likeliest first. A release may have none of them."""
    column: str = ""
    """The heading of its column, in a table."""
    is_manifestation: bool = False
    """Whether it is assigned together with the entry's first code, and after it."""


class CrossReference(NamedTuple, Generic[Target]):
    text: str
    """As the index words it, without the "see"."""
    also: bool
    target: Target | None
    """The furthest entry that it names: an `IndexEntry`, or its key once that is stored."""
    rest: str = ""
    """What it says beyond that entry, such as "by site, malignant"."""


@dataclass(slots=True, eq=False)
class IndexEntry:
    """A part of the index, such as a table, or a main term of a part, or a subterm."""

    title: Sequence[str]
    """In pieces, of which the second, the fourth and so on are non-essential modifiers."""
    names: Sequence[str] = ()
    """The essential words of the title, once for each spelling that it gives."""
    codes: Sequence[IndexCode] = ()
    references: Sequence[CrossReference["IndexEntry"]] = ()
    children: list["IndexEntry"] = field(default_factory=list)

    def walk(self) -> Iterator["IndexEntry"]:
        """This entry and all below it, as they are printed."""
        waiting = [self]
        while waiting:
            yield (entry := waiting.pop())
            waiting.extend(reversed(entry.children))


class AlphabeticIndex(NamedTuple):
    parts: list[IndexEntry]
    terms: dict[str, list[str]]
    """The same entries as flat names of each code, for `Concept.index_terms`."""
