"""A list of codes whose file says which of them are billable, such as ICD-9-CM."""

import re
from collections.abc import Mapping
from typing import ClassVar

from lmtc_assist.systems.base import Action, CodeSystem
from lmtc_assist.taxonomy import Concept, Taxonomy

_NOT_IN_TEXTS = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\b(?:NOS|NEC|(?i:unspecified|not elsewhere classified))\b"
)


def states_billing(concept: Concept) -> bool:
    """Whether its file says that it is billable, or that it is not."""
    return concept.billable is not None


class BillingCodes(CodeSystem):
    actions: ClassVar[Mapping[Action, str]] = {"complete": "billable"}
    labels_stated = True

    @staticmethod
    def recognises(taxonomy: Taxonomy) -> bool:
        return any(map(states_billing, taxonomy))

    def essential(self, concept: Concept, name: str) -> str:
        return _NOT_IN_TEXTS.sub(" ", name) if states_billing(concept) else name

    def name(self, concept: Concept) -> str:
        return concept.id if states_billing(concept) else super().name(concept)

    def tags(self, concept: Concept) -> list[str]:
        if not states_billing(concept):
            return []
        return ["Billable" if concept.billable else "Not billable"]

    def is_incomplete(self, concept: Concept) -> bool:
        return concept.billable is False

    def completes(self, concept: Concept) -> bool:
        return concept.billable is True
