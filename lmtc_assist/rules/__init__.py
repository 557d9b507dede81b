"""ICD and thesaurus checks on a set of labels."""

from lmtc_assist.rules.checker import Checker
from lmtc_assist.rules.findings import Finding, Note

__all__ = ["Checker", "Finding", "Note"]
