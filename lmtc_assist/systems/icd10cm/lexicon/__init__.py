"""How clinicians write: abbreviations, wordings for the common codes, and what headings imply."""

from lmtc_assist.systems.icd10cm.lexicon.clinical import ClinicalLexicon

__all__ = ["ClinicalLexicon"]
