"""A library's shelf marks, such as SH-12, whose names are written backwards in its documents."""

from lmtc_assist.systems import CodeSystem, Finding
from lmtc_assist.systems.base import SYNONYM, Term
from lmtc_assist.systems.findings import FindingKind, key


class ShelfMarks(CodeSystem):
    actions = {"principal": "main shelf"}  # noqa: RUF012
    finding_kinds = {"two-shelves": FindingKind("Two shelves", "reorder")}  # noqa: RUF012

    @staticmethod
    def recognises(taxonomy):
        return any(concept.id.startswith("SH-") for concept in taxonomy)

    @staticmethod
    def normalize(code):
        return (code.casefold().replace("shelf ", "sh-"),)

    def terms(self, concept):
        yield from super().terms(concept)
        yield Term(concept.label[::-1], SYNONYM, concept.label[::-1])

    def check(self, labels, principal):
        if len(labels) > 1 and principal is None:
            yield Finding(key("two-shelves"), "two-shelves", tuple(labels), "Mark the main shelf.")
