"""Codes that stand for a number in the note: a BMI, weeks of gestation, a stroke scale."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from math import inf

from lmtc_assist.systems.icd10cm.lexicon.context import Context
from lmtc_assist.systems.icd10cm.lexicon.matching import Match, Wording
from lmtc_assist.systems.icd10cm.lexicon.starter import STATUS, language
from lmtc_assist.systems.icd10cm.lexicon.words import Word
from lmtc_assist.taxonomy import Taxonomy

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_WEEKS = "Z3A", "gestation"


class Measures:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._ranges = lru_cache(self._read_ranges)

    def find(self, note: Context, codes: Collection[str]) -> Iterator[Match]:
        """A measure is coded only beside one of the note's `codes` that it is about."""
        if note.weeks:
            yield from self._match(*_WEEKS, *note.weeks)
        for pattern, about in language()["measures"].items():
            beside = tuple(about["beside"].split())
            if note.age >= about.get("age", 0) and any(code.startswith(beside) for code in codes):
                said = re.finditer(pattern, note.text.normal, re.IGNORECASE)
                if found := next((f for f in said if not note.qualifiers_at(f.start())), None):
                    value = float(found[1])
                    yield from self._match(about["under"], about["title"], value, found.span())

    def _match(
        self, under: str, title: str, value: float, span: tuple[int, int]
    ) -> Iterator[Match]:
        # A title says 34.0-34.9, and a note may say 34.95.
        fitting = [c for low, high, c in self._ranges(under, title) if low <= value < high + 0.1]
        for code in fitting[:1]:
            wording = Wording(code, self._taxonomy[code].label, frozenset([code]), 1, STATUS)
            yield Match(wording, (Word(code, "", *span, 0, 0),), 0, 0, (), frozenset())

    def _read_ranges(self, under: str, title: str) -> list[tuple[float, float, str]]:
        found = []
        for code in sorted(self._taxonomy.descendants(under)) if under in self._taxonomy else ():
            concept = self._taxonomy[code]
            label, numbers = concept.label.lower(), list(map(float, _NUMBER.findall(concept.label)))
            if concept.offered and concept.billable and numbers and title in label:
                low, high = numbers[0], numbers[-1]
                if "less" in label:
                    low, high = -inf, high - ("less than" in label)
                elif "greater" in label:
                    low, high = low + ("greater than" in label), inf
                found.append((low, high, code))
        return found
