"""The code system of ICD-10-CM: its spellings, and what Review offers a coder."""

import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from lmtc_assist.systems.base import Action, Precedence
from lmtc_assist.systems.billing import BillingCodes
from lmtc_assist.systems.findings import Finding, FindingKind, NoteKind
from lmtc_assist.systems.icd10cm.kinds import FINDING_KINDS, NOTE_KINDS
from lmtc_assist.systems.icd10cm.lexicon import ClinicalLexicon
from lmtc_assist.systems.icd10cm.precedence import precedence
from lmtc_assist.systems.icd10cm.rules import Tabular, is_category, is_code
from lmtc_assist.systems.icd10cm.sides import Sides
from lmtc_assist.systems.lexicon import Edit, Lexicon
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text.words import base_language

# The codes of ICD-9 are written with and without their dot too.
_SPELLING = re.compile(r"[a-z][0-9a-z]{2}\.?[0-9a-z]{0,4}|\d{3}\.?\d{0,2}")
_PADDING = re.compile(r"x+(?=[^x]?$)")
_FULL_LENGTH = 7


class Icd10cm(BillingCodes):
    actions: ClassVar[Mapping[Action, str]] = {
        "principal": "principal diagnosis",
        "side": "side",
        "extension": "7th character",
        **BillingCodes.actions,
    }
    finding_kinds: ClassVar[Mapping[str, FindingKind]] = FINDING_KINDS
    note_kinds: ClassVar[Mapping[str, NoteKind]] = NOTE_KINDS
    shows_context = True
    long_labels = True

    def __init__(self, taxonomy: Taxonomy) -> None:
        super().__init__(taxonomy)
        self._tabular = Tabular(taxonomy)
        self._sides = Sides(taxonomy)
        self._lexicons: dict[tuple[Edit, ...], Lexicon] = {}
        self._lock = threading.Lock()

    @staticmethod
    def recognises(taxonomy: Taxonomy) -> bool:
        return any(map(is_category, taxonomy))

    @staticmethod
    def normalize(code: str) -> tuple[str, ...]:
        """Without the dot, then also without the X at its end or before a seventh character."""
        if not _SPELLING.fullmatch(code := code.strip().casefold()):
            return ()
        undotted = code.replace(".", "")
        return undotted, undotted[:3] + _PADDING.sub("", undotted[3:])

    def lexicon(self, language: str, edits: tuple[Edit, ...] = ()) -> Lexicon | None:
        if not self.has_lexicon(language):
            return None
        with self._lock:
            if edits not in self._lexicons:
                self._lexicons = {edits: ClinicalLexicon(self, edits)}
            return self._lexicons[edits]

    def has_lexicon(self, language: str) -> bool:
        return base_language(language) == "en"

    def check(self, labels: Sequence[str], principal: str | None) -> Iterable[Finding]:
        return self._tabular.check(labels, principal)

    def precedence(self, labels: Sequence[str]) -> dict[str, Precedence]:
        codes = [label for label in labels if is_code(self.taxonomy[label])]
        return super().precedence(labels) | precedence(self.taxonomy, codes)

    def sided(self, concept: str, side: str) -> str | None:
        if side and concept in self.taxonomy and is_code(self.taxonomy[concept]):
            return self._sides.counterpart(concept, side)
        return None

    def extension(self, concept: Concept) -> str:
        code = concept.notation.replace(".", "")
        return code[-1].casefold() if len(code) == _FULL_LENGTH else ""
