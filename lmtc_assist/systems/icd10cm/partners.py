"""The "code first" and "use additional code" notes of a node, as instructions to the coder."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmtc_assist.systems.icd10cm.kinds import CODE_FIRST, USE_ADDITIONAL
from lmtc_assist.systems.icd10cm.references import Reference, references
from lmtc_assist.taxonomy import Concept

_WORDING = {CODE_FIRST: "Code first", USE_ADDITIONAL: "Use additional"}
_NEW_INSTRUCTION = re.compile(r"code\b|external cause|place of occurrence|from categor")
_CONDITIONAL = re.compile(
    r"\b(?:if|where|when|any|all|associated|for adverse effects|complicating|infectious agent"
    r"|manifestations|other)\b"
)
_ANY_CAUSE = re.compile(r"cause of|underlying (?:condition|disease|disorder)")
EXTERNAL_CAUSES = Reference("V00", "Y99")
NO_DISEASES = ("R", "Z")
"""The chapters of symptoms and of statuses."""


@dataclass(frozen=True, slots=True)
class Instruction:
    kind: str
    stated_on: str
    number: int
    """Among the node's instructions of this kind."""
    text: str
    partners: tuple[Reference, ...]
    """Empty when the note names no code."""
    examples: bool
    """The partners are only examples: "such as"."""
    required: bool
    """False where it depends on the case, as with "if applicable"."""

    @property
    def is_open(self) -> bool:
        """Whether any disease may meet it, since only the coder can tell which one is meant.

        It names no code, or gives a few of the many causes of a symptom or a status.
        """
        examples = self.examples and self.stated_on.startswith(NO_DISEASES)
        return not self.partners or (examples and _ANY_CAUSE.search(self.text) is not None)

    def is_met_by(self, code: str) -> bool:
        # Sepsis NOS (A41.9), given as an example, stands for any sepsis.
        return any((p.categories() if self.examples else p).covers(code) for p in self.partners)


def instructions(node: Concept) -> Iterator[Instruction]:
    if notes := node.notes.get("code_first"):
        yield _instruction(CODE_FIRST, node, 0, notes)
    groups: list[list[str]] = []
    for note in node.notes.get("use_additional_code", ()):
        if not groups or _NEW_INSTRUCTION.match(note):
            groups.append([])
        groups[-1].append(note)
    for number, group in enumerate(groups):
        yield _instruction(USE_ADDITIONAL, node, number, group)


def _instruction(kind: str, node: Concept, number: int, notes: Sequence[str]) -> Instruction:
    head = notes[0]
    partners = tuple(reference for note in notes for reference in references(note))
    if not partners and "external cause" in head:
        partners = (EXTERNAL_CAUSES,)
    examples = "such as" in head
    # A bare list ("to identify: tobacco use, ...") names things that the patient may not have.
    is_menu = len(notes) > 1 and not examples and "underlying" not in head
    required = node.assignable and not is_menu and not _CONDITIONAL.search(head)
    wording = re.sub(r",? such as(?: with)?:$", "", head).rstrip(".:")
    text = f"{_WORDING[kind]}{'' if wording.startswith(',') else ' '}{wording}"
    return Instruction(kind, node.id, number, text, partners, examples, required)
