"""Every check, on one taxonomy."""

from collections.abc import Sequence

from lmtc_assist.rules import hierarchy
from lmtc_assist.rules.findings import Finding, Note
from lmtc_assist.rules.icd import Tabular, is_code
from lmtc_assist.rules.sides import Sides
from lmtc_assist.taxonomy import Taxonomy


class Checker:
    """A concept that the taxonomy lacks is passed over: it may have left with a release."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self._tabular = Tabular(taxonomy)
        self._sides = Sides(taxonomy)

    @property
    def is_icd(self) -> bool:
        return bool(self._tabular.categories)

    def warnings(self, labels: Sequence[str], principal: str | None = None) -> list[Finding]:
        taxonomy = self.taxonomy
        # A known chapter or domain steers the suggestions, and is no label to check.
        chosen = [c for c in dict.fromkeys(labels) if c in taxonomy and taxonomy[c].assignable]
        ancestors = hierarchy.redundant_ancestors(taxonomy, chosen)
        return [*self._tabular.check(chosen, principal), *ancestors]

    def notes(self, concept: str) -> list[Note]:
        return hierarchy.notes(self.taxonomy, concept) if concept in self.taxonomy else []

    def sided(self, concept: str, side: str) -> str | None:
        if side and concept in self.taxonomy and is_code(self.taxonomy[concept]):
            return self._sides.counterpart(concept, side)
        return None
