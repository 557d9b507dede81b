"""Which of a note's codes are likelier to be the principal diagnosis, whatever the note says."""

import re
from collections.abc import Iterator, Sequence

from lmtc_assist.systems.base import Precedence, Priority
from lmtc_assist.systems.hierarchy import lineage
from lmtc_assist.systems.icd10cm.kinds import CODE_FIRST
from lmtc_assist.systems.icd10cm.lexicon import starter
from lmtc_assist.systems.icd10cm.links import stated_links
from lmtc_assist.systems.icd10cm.partners import Instruction, instructions
from lmtc_assist.systems.icd10cm.references import references
from lmtc_assist.taxonomy import Concept, Taxonomy

_ALWAYS_FIRST = references("Z00-Z04, Z33.2, Z34, Z38, Z39, Z42, Z51.0, Z51.1, Z76.1, Z76.2")
"""Encounters that the official guidelines allow only as the principal or first-listed code."""
_REASONS = references("Z08, Z09, Z11-Z13, Z30, Z47, Z48")
"""Screening, follow-up and aftercare are what a visit is for, and no mere status."""
_PRIORITIES = {
    starter.ACUTE: Priority.ACUTE,
    starter.CHRONIC: Priority.CHRONIC,
    starter.SYMPTOM: Priority.SYMPTOM,
}
_FLARE = re.compile(r"\bacute\b|exacerbation|crisis", re.IGNORECASE)


def precedence(taxonomy: Taxonomy, codes: Sequence[str]) -> dict[str, Precedence]:
    firsts = {code: _code_first_notes(taxonomy, code) for code in codes}
    cases = [case for link in stated_links() for case in link.cases if case.code in firsts]
    combinations = {case.code for case in cases}
    # "Code also" leaves the order to the reason for the encounter, as for pneumonia in COPD.
    leading = [
        case
        for case in cases
        if "code_also" not in taxonomy[case.code].notes
        and not any(note.required for note in firsts[case.code])
    ]

    def leaders(code: str) -> Iterator[str]:
        yield from (c for c in codes if any(note.is_met_by(c) for note in firsts[code]))
        if code not in combinations:  # Between E11.22 and I13.0 only the note can decide.
            yield from (case.code for case in leading if any(map(code.startswith, case.needs)))
        if not code.startswith(("O", "Z")):  # The obstetric chapter comes before the others.
            yield from (other for other in codes if other.startswith("O"))

    return {
        c: Precedence(_priority(taxonomy[c]), frozenset(leaders(c)) - {c}, c in combinations)
        for c in codes
    }


def _priority(concept: Concept) -> Priority:
    code = concept.id
    if any(reference.covers(code) for reference in _ALWAYS_FIRST):
        return Priority.ALWAYS_FIRST
    if any(reference.covers(code) for reference in _REASONS):
        return Priority.ACUTE
    if (entry := starter.entries().get(code)) is None:
        return {"R": Priority.SYMPTOM, "Z": Priority.STATUS}.get(code[0], Priority.ACUTE)
    flares = entry.kind == starter.CHRONIC and _FLARE.search(concept.label.partition("without")[0])
    return Priority.ACUTE if flares else _PRIORITIES.get(entry.kind, Priority.STATUS)


def _code_first_notes(taxonomy: Taxonomy, code: str) -> list[Instruction]:
    noted = (own for node in lineage(taxonomy, code) for own in instructions(node))
    return [instruction for instruction in noted if instruction.kind == CODE_FIRST]
