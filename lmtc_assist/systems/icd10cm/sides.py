"""Find the code that differs from another only in the side of the body."""

import re
from collections import defaultdict

from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text.sides import SIDES

# "Cataract, unspecified eye" and "Cataract, bilateral" differ in no more than the side.
_BESIDE_THE_POINT = {*SIDES, "unspecified", "side", "eye", "ear", "of", "the"}

_Family = dict[tuple[str, ...], list[str]]


class Sides:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._families: dict[str, _Family] = {}

    def counterpart(self, code: str, side: str) -> str | None:
        """The nearest code of the same category for this side, unless `code` states it."""
        concept = self._taxonomy[code]
        stated = _stated(concept)
        if side in stated or len(stated) > 1 or code[:3] not in self._taxonomy:
            return None
        found = self._family(code[:3]).get((side, *_essence(concept)), [])
        return max(found, key=lambda other: _alike(code, other), default=None)

    def _family(self, category: str) -> _Family:
        if category not in self._families:
            family: _Family = defaultdict(list)
            for code in sorted(self._taxonomy.descendants(category)):
                concept = self._taxonomy[code]
                if concept.offered and len(stated := _stated(concept)) == 1:
                    family[(*stated, *_essence(concept))].append(code)
            self._families[category] = family
        return self._families[category]


def _alike(code: str, other: str) -> list[bool]:
    """Compares as greater the longer two codes begin alike."""
    return [ours == theirs for ours, theirs in zip(code, other, strict=False)]


def _stated(concept: Concept) -> set[str]:
    return set(SIDES).intersection(re.findall(r"\w+", concept.label.lower()))


def _essence(concept: Concept) -> list[str]:
    words = (word.removesuffix("s") for word in re.findall(r"\w+", concept.label.lower()))
    return sorted(word for word in words if word not in _BESIDE_THE_POINT)
