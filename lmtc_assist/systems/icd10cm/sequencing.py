"""Which codes cannot be the principal diagnosis, and which of the others can."""

import re
from collections.abc import Iterator, Sequence

from lmtc_assist.systems.billing import states_billing
from lmtc_assist.systems.findings import Finding, key
from lmtc_assist.systems.icd10cm.kinds import CANNOT_LEAD, CODE_FIRST
from lmtc_assist.systems.icd10cm.partners import (
    EXTERNAL_CAUSES,
    NO_DISEASES,
    Instruction,
    instructions,
)
from lmtc_assist.systems.icd10cm.references import references
from lmtc_assist.taxonomy import Concept

Lineages = dict[str, list[Concept]]
"""The codes in the coder's order, each with itself and its ancestors."""

_MOST_CHOICES = 3
_MANIFESTATION = re.compile(r"(?<!not )classified elsewhere|due to underlying condition")
_ADDITIONAL = re.compile(r"provided for use as (?:supplementary or )?additional codes")
_DRUG_EFFECT = re.compile(r"(?:Adverse effect|Underdosing) of ")
# The official guidelines or payers' practice make these secondary, and no note in the list does.
_SECONDARY = (
    (references("Z68"), "gives the body mass index"),
    (references("Z37"), "gives the outcome of a delivery"),
    (references("R40.21-R40.24"), "is a score on the coma scale"),
    (references("Z79"), "is a long-term drug therapy"),
    (references("Z15, Z33.1, Z66, Z67, Z91.1"), "only gives the patient's status"),
)


def partners_among(instruction: Instruction, codes: Lineages, askers: Sequence[str]) -> list[str]:
    others = [code for code in codes if code not in askers]
    if not instruction.is_open:
        return [code for code in others if instruction.is_met_by(code)]
    return [code for code in others if instruction.kind != CODE_FIRST or not _follows(codes[code])]


def cannot_lead(codes: Lineages, principal: str | None) -> Iterator[Finding]:
    """On the principal diagnosis or, while none is marked, on the first of several codes."""
    marked = principal in codes
    if not marked and len(codes) < 2:
        return
    code = principal if principal in codes else next(iter(codes))
    reason, ahead = _follows(codes[code]), _ahead(code, codes)
    # Until a principal diagnosis is marked, the order may only be that of the coder's clicks.
    if not reason and marked and ahead:
        reason = f"has a “code first” note that names {ahead[0]}"
    if not reason:
        return
    able = [c for c, nodes in codes.items() if not _follows(nodes) and not _ahead(c, codes)]
    able.sort(key=lambda other: (other not in ahead, other.startswith(NO_DISEASES)))
    if marked or able:
        place = "be the principal diagnosis" if marked else "come first"
        message = f"{code} {reason}, so it cannot {place}."
        choices = tuple(able[:_MOST_CHOICES])
        yield Finding(key(CANNOT_LEAD, code), CANNOT_LEAD, (code,), message, choices)


def _firsts(nodes: Sequence[Concept]) -> list[Instruction]:
    return [i for node in nodes for i in instructions(node) if i.kind == CODE_FIRST]


def _ahead(code: str, codes: Lineages) -> list[str]:
    """The other codes that its "code first" notes name."""
    firsts = _firsts(codes[code])
    return [other for i in firsts for other in codes if other != code and i.is_met_by(other)]


def _follows(nodes: Sequence[Concept]) -> str:
    """Why a code never comes first, if that is so."""
    code = nodes[0].id
    if EXTERNAL_CAUSES.covers(code):
        return "is an external cause"
    if any(states_billing(node) and _MANIFESTATION.search(node.label) for node in nodes):
        return "only accompanies a disease that is coded elsewhere"
    if any(_ADDITIONAL.search(note) for node in nodes for note in node.notes.get("notes", ())):
        return "is provided only as an additional code"
    if _DRUG_EFFECT.match(nodes[0].label):
        return "follows the condition that the drug or its lack brought about"
    if code.startswith(NO_DISEASES) and any(first.required for first in _firsts(nodes)):
        return "has a “code first” note that always applies"
    return next((why for stated, why in _SECONDARY if any(r.covers(code) for r in stated)), "")
