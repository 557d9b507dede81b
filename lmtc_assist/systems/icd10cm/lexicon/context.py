"""What a note says around a word: who it is about, when, and under which heading."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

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


class Context:
    def __init__(self, text: AnalyzedText) -> None:
        self.text = text

    @cached_property
    def patient(self) -> frozenset[str]:
        """The words that hold for the whole note."""
        if self._says("newborn") and not self._says("maternal"):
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
            if weeks <= _LONGEST_PREGNANCY and not self.qualifiers_at(found.start()):
                return (weeks, found.span()) if self._says("pregnancy") else None
        return None

    @cached_property
    def is_later_encounter(self) -> bool:
        """Whether an injury's active treatment is over."""
        return self._says("later_encounter") and not self._says("first_encounter")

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

    def _says(self, name: str) -> bool:
        said = cue(name).finditer(self.text.normal)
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
            elif scope.kind == FAMILY and not cue("unrelated").fullmatch(said):
                own += [HISTORY, RELATIVE]
            steps += [step for x in own for step in ((scope.start, 1, x), (scope.end, -1, x))]
        steps.sort()
        depths: dict[str, int] = {}
        states = [frozenset[str]()]
        for _, change, name in steps:
            depths[name] = depths.get(name, 0) + change
            states.append(frozenset(name for name, depth in depths.items() if depth > 0))
        return [place for place, _, _ in steps], states
