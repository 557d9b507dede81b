"""A thesaurus such as EuroVoc, and any taxonomy that no other system recognises."""

from lmtc_assist.systems.base import CodeSystem
from lmtc_assist.taxonomy import Taxonomy


class Thesaurus(CodeSystem):
    """Every word of a name counts, since its brackets hold a qualifier: "Mercury (planet)"."""

    @staticmethod
    def recognises(taxonomy: Taxonomy) -> bool:
        return True
