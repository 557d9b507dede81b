"""What a note says around a word: who it is about, when, and under which heading."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from math import inf

from lmtc_assist.systems.icd10cm.lexicon.starter import cue
from lmtc_assist.systems.icd10cm.lexicon.words import Word, key
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.qualifiers import FAMILY, HISTORICAL, NEGATED

HISTORY, RELATIVE, ALLERGY, CAUSE = map(key, ("history", "family", "allergy", "induced"))
PREGNANCY, CHILDBIRTH, NEWBORN = map(key, ("pregnancy", "childbirth", "newborn"))
TRIMESTERS = ("trimester1", "trimester2", "trimester3")
OF_THE_PATIENT = frozenset((PREGNANCY, CHILDBIRTH, NEWBORN, *TRIMESTERS))
IMPLIED = OF_THE_PATIENT | {HISTORY, RELATIVE, ALLERGY, CAUSE}
"""The words of a wording that a note need not write out, if the context says as much."""
ENDED = "ended"
"""Beside the qualifiers: "former" and "quit" end a chronic condition, and "history of" does not."""

_TRIMESTER_STARTS = (14, 28)
_LONGEST_PREGNANCY = 44
_CAUSE_WORDS = 3
_OPENING = 300
"""In characters."""


class Context:
    def __init__(self, text: AnalyzedText) -> None:
        self.text = text

    @cached_property
    def patient(self) -> frozenset[str]:
        """The words that hold for the whole note."""
        said, aged = (cue(name).search(self.text.normal) for name in ("newborn", "age"))
        # In a newborn's note, an age in years is the mother's and comes later.
        if said and not (aged and aged.start() < said.start()) and not self._says("maternal"):
            return frozenset([NEWBORN])
        if not self.weeks:
            return frozenset()
        trimester = TRIMESTERS[bisect_right(_TRIMESTER_STARTS, self.weeks[0])]
        return frozenset([PREGNANCY, trimester, *[CHILDBIRTH] * self._says("childbirth")])

    @cached_property
    def weeks(self) -> tuple[int, tuple[int, int]] | None:
        """Of the patient's pregnancy, with the place that states them."""
        is_mothers = self._says("maternal") or not (self._says("born") or self._says("newborn"))
        for found in cue("weeks").finditer(self.text.normal) if is_mothers else ():
            weeks = int(found[found.lastindex or 0])
            # A bare "at 12 weeks" may be the next visit, unless its own sentence is obstetric.
            sentence = self.text.sentences[self.text.sentence_at(found.start())]
            within = sentence if found["bare"] else (0, len(self.text.normal))
            if weeks <= _LONGEST_PREGNANCY and not self.qualifiers_at(found.start()):
                if self._says("pregnancy", *within):
                    return weeks, found.span()
                if not found["bare"]:
                    break
        return None

    @cached_property
    def age(self) -> float:
        """In years, as the note's opening states it, or else infinite."""
        found = cue("age").search(self.text.normal, 0, _OPENING)
        return int(found[1]) if found else inf

    @cached_property
    def is_later_encounter(self) -> bool:
        """Whether an injury's active treatment is over."""
        is_later = self._says("later_visit", 0, _OPENING) or self._says("healing")
        return is_later and not self._says("first_encounter")

    def qualifiers_at(self, place: int) -> frozenset[str]:
        places, states = self._changes
        return states[bisect_right(places, place)]

    def lists_diagnoses(self, place: int) -> bool:
        in_history = not self.qualifiers_at(place).isdisjoint((HISTORICAL, FAMILY))
        return in_history or self.text.section_at(place) == "diagnoses"

    def implied(self, words: Sequence[Word], start: int, end: int) -> list[frozenset[str]]:
        """For each word of a sentence, its qualifiers and the words that its context adds."""
        found = [self.qualifiers_at(word.start) | self.patient for word in words]
        if self.text.section_at(words[-1].start) == "allergies":
            found = [own | {ALLERGY} for own in found]
        if cue("cured").search(self.text.normal, start, end):
            found = [own | {HISTORY} for own in found]
        starts, causes = [word.start for word in words], set[int]()
        for said in cue("cause").finditer(self.text.normal, start, end):
            first = bisect_left(starts, said.end())
            causes.update(range(first, first + _CAUSE_WORDS))
        for said in cue("causing").finditer(self.text.normal, start, end):
            causes.add(bisect_left(starts, said.start()) - 1)
        return [own | {CAUSE} if n in causes else own for n, own in enumerate(found)]

    def _says(self, name: str, start: int = 0, end: int = sys.maxsize) -> bool:
        said = cue(name).finditer(self.text.normal, start, end)
        others = (NEGATED, HISTORICAL)
        return any(self.qualifiers_at(found.start()).isdisjoint(others) for found in said)

    @cached_property
    def _changes(self) -> tuple[list[int], list[frozenset[str]]]:
        """The places at which a scope starts or ends, and what holds before each and at the end."""
        steps: list[tuple[int, int, str]] = []
        for scope in self.text.scopes:
            said, own = self.text.normal[slice(*scope.cue)], [scope.kind]
            if scope.kind == HISTORICAL:
                own += [HISTORY, *[ENDED] * bool(cue("ended").fullmatch(said))]
            elif scope.kind == FAMILY and not cue("unrelated").search(said):
                own += [HISTORY, RELATIVE]
            steps += [step for x in own for step in ((scope.start, 1, x), (scope.end, -1, x))]
        steps.sort()
        depths: dict[str, int] = {}
        states = [frozenset[str]()]
        for _, change, name in steps:
            depths[name] = depths.get(name, 0) + change
            states.append(frozenset(name for name, depth in depths.items() if depth > 0))
        return [place for place, _, _ in steps], states
