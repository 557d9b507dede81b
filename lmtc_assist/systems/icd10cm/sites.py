"""Tell whether two titles are about the same site and side of the body."""

import re

from lmtc_assist.systems.icd10cm.references import Reference
from lmtc_assist.systems.icd10cm.titles import Words, read_title, words
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text.sides import SIDES

# Between them, the titles of cancers and injuries name every part of the body.
_BY_SITE = (Reference("C00", "C76"), Reference("S00", "S99"))
_PLACE = re.compile(r" of (.*?)(?:,| with|$)")
_NO_SITES = words(
    "other unspecified specified major primary secondary intermediate status traumatic"
)
_SIDES = words(" ".join(SIDES))
_MORE_SITES = words(
    "joint limb extremity extremities localized pharyngeal cardiovascular umbilicus periumbilical"
    " epigastric gastric duodenal ocular urogenital"
)
# One of several, and the title does not say which.
_OPEN = re.compile(
    r"\b(?:unilateral|multiple|sites?|side|laterality|location|single \w+ finger)\b|\(s\)"
)
_UNSPECIFIED = re.compile(r"\b(?:unspecified|other) (\w+)")


class Sites:
    def __init__(self, taxonomy: Taxonomy) -> None:
        titles = (
            c.label.lower()
            for c in taxonomy
            if c.id[0] in "CS" and c.kind != "extension" and any(r.covers(c.id) for r in _BY_SITE)
        )
        places = {place for title in titles for place in _PLACE.findall(title)}
        self._words = (words(" ".join(places)) - _NO_SITES) | _MORE_SITES

    def are_one(self, one: Concept, other: Concept) -> bool:
        """Whether both name the same place, or neither names any."""
        return (
            not (self._is_open(one) or self._is_open(other))
            and self._place(one) == self._place(other)
            and read_title(other.label).located <= read_title(one.label).condition
        )

    def _place(self, concept: Concept) -> Words:
        """A complication's own site, as in "with lower respiratory infection", does not count."""
        sides = words(concept.label.lower()) & _SIDES
        return sides | (read_title(concept.label).condition & self._words)

    def _is_open(self, concept: Concept) -> bool:
        title = concept.label.lower()
        vague = words(" ".join(_UNSPECIFIED.findall(title)))
        return bool(_OPEN.search(title) or vague & self._words)
