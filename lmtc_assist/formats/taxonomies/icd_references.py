"""Find the entry that a "see" or "see also" of the ICD-10-CM index names."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain

from lmtc_assist.formats.taxonomies.icd_titles import bare_title
from lmtc_assist.taxonomy.alphabetic_index import CrossReference, IndexEntry

DISEASES = "Index to Diseases and Injuries"
NEOPLASMS = "Table of Neoplasms"
DRUGS = "Table of Drugs and Chemicals"
EXTERNAL_CAUSES = "Index to External Causes"

_NAMED_PARTS = {
    DISEASES: re.compile(r"index to diseases[^,]*", re.IGNORECASE),
    NEOPLASMS: re.compile(r"table of neoplasm[^,]*", re.IGNORECASE),
    DRUGS: re.compile(r"table of drug[^,]*", re.IGNORECASE),
    EXTERNAL_CAUSES: re.compile(r"(?:index to )?external cause[^,]*", re.IGNORECASE),
}
_NO_TERM = re.compile(r"(?:condition|categor(?:y|ies)|specifi(?:c|ed))\b")
_LEFT_TO_CODER = re.compile(r"by (?:site|type)\b")
_LINKS = ("with", "in", "dueto", "of", "by")
"""Subterms that only group others, and that references often leave out."""
_SHORTEST_BEGINNING = 4

_Found = tuple[IndexEntry, list[str]]
"""An entry, and the words of a reference that lie beyond it."""
_Names = tuple[dict[str, list[IndexEntry]], list[str]]
"""An entry's children under each of their names, and those names in order."""


class References:
    """References are worded loosely, so each leads as far down as its words can be followed."""

    def __init__(self, parts: Sequence[IndexEntry]) -> None:
        self._parts = {part.title[0]: part for part in parts}
        self._children: dict[IndexEntry, _Names] = {}
        self._targets: dict[tuple[str, IndexEntry], _Found | None] = {}

    def resolved(
        self, reference: CrossReference[IndexEntry], part: IndexEntry
    ) -> CrossReference[IndexEntry]:
        """With its target, if it has one, for a reference that stands in `part`."""
        if (asked := (reference.text, part)) not in self._targets:
            text = bare_title(reference.text.replace(",", ", ")).removeprefix("also ")
            self._targets[asked] = self._target(text, part)
        if (found := self._targets[asked]) is None:
            return reference
        return reference._replace(target=found[0], rest=" ".join(found[1]))

    def _target(self, text: str, own: IndexEntry) -> _Found | None:
        if _NO_TERM.match(text):
            return None
        for name, pattern in _NAMED_PARTS.items():
            if named := pattern.match(text):
                if (part := self._parts.get(name)) is None:
                    return None
                top = part.children[0] if len(part.children) == 1 else part
                return self._descend(top, text[named.end() :].lstrip(",").split())
        # Other parts have "Neoplasm" as a main term too, and only send the coder on to the table.
        parts = filter(None, (self._parts.get(NEOPLASMS), own, *self._parts.values()))
        words = text.split()
        found = _furthest(self._descend(part, words) for part in dict.fromkeys(parts))
        return found if len(found[1]) < len(words) else None

    def _descend(self, entry: IndexEntry, words: list[str]) -> _Found:
        further = (self._descend(child, rest) for child, rest in self._steps(entry, words))
        return _furthest(chain([(entry, words)], further))

    def _steps(self, entry: IndexEntry, words: list[str]) -> Iterator[_Found]:
        """The children that the words may begin with, the likeliest first."""
        if not words or not entry.children or _LEFT_TO_CODER.match(" ".join(words)):
            return
        named, keys = self._named(entry)
        # Commas part the levels, but a title may hold one, and a reference may lack one.
        beginnings = list(accumulate(map(_key, words)))
        steps = [
            (child, words[count:])
            for count in range(len(words), 0, -1)
            for child in named.get(beginnings[count - 1], ())
        ]
        yield from steps
        yield from ((child, words) for link in _LINKS for child in named.get(link, ()))
        count = next((n for n, word in enumerate(words, 1) if word.endswith(",")), len(words))
        if not steps and len(begun := beginnings[count - 1]) >= _SHORTEST_BEGINNING:
            # "retina" for "retinal", where no other child begins so.
            first, end = (bisect_left(keys, bound) for bound in (begun, f"{begun}\U0010ffff"))
            alike = {child for key in keys[first:end] for child in named[key]}
            if len(alike) == 1:
                yield alike.pop(), words[count:]

    def _named(self, entry: IndexEntry) -> _Names:
        """The children under each name: first by their whole title, then by its first piece."""
        if entry not in self._children:
            whole: dict[str, list[IndexEntry]] = {}
            begun: dict[str, list[IndexEntry]] = {}
            # "Fracture" is "Fracture, traumatic", which has far more below it than the others.
            for child in sorted(entry.children, key=lambda child: -len(child.children)):
                title = bare_title(" ".join(child.title[::2]))
                for key in dict.fromkeys(map(_key, (title, *child.names))):
                    whole.setdefault(key, []).append(child)
                if "," in title:
                    begun.setdefault(_key(title.partition(",")[0]), []).append(child)
            for key, children in begun.items():
                whole[key] = list(dict.fromkeys(whole.get(key, []) + children))
            self._children[entry] = whole, sorted(whole)
        return self._children[entry]


def _furthest(found: Iterator[_Found]) -> _Found:
    """The first of those that leave the fewest words."""
    best = next(found)
    while best[1] and (other := next(found, None)):
        best = other if len(other[1]) < len(best[1]) else best
    return best


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """Without case, accents, punctuation and the s of a plural or a possessive."""
    return re.sub(r"s\b|\W", "", unicodedata.normalize("NFD", name.lower()))
