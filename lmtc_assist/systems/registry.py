"""The registry of code systems. A new one is one module here, and one line of `SYSTEMS`."""

from lmtc_assist.systems.base import CodeSystem
from lmtc_assist.systems.billing import BillingCodes
from lmtc_assist.systems.icd10cm import Icd10cm
from lmtc_assist.systems.thesaurus import Thesaurus
from lmtc_assist.taxonomy import Taxonomy

SYSTEMS: list[type[CodeSystem]] = [
    Icd10cm,
    BillingCodes,
    Thesaurus,
]
"""The first that recognises a taxonomy is its system, so the more particular come first."""


def system_of(taxonomy: Taxonomy) -> CodeSystem:
    """It may walk the taxonomy, so keep the result."""
    return next(system for system in SYSTEMS if system.recognises(taxonomy))(taxonomy)
