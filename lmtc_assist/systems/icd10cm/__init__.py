"""ICD-10-CM, as read from its tabular list."""

from lmtc_assist.systems.icd10cm.system import Icd10cm

__all__ = ["Icd10cm"]
