"""The links between conditions that the tabular list's Excludes1 notes and titles give."""

import re
from collections.abc import Iterator

from lmtc_assist.systems.hierarchy import notes
from lmtc_assist.systems.icd10cm.links import Case, Link
from lmtc_assist.systems.icd10cm.references import references
from lmtc_assist.taxonomy import Taxonomy

# The title of a complication in general: "Hematuria, unspecified", but not "Malignant ascites".
_GENERAL = re.compile(
    r"(?:(?:other|unspecified|gross|microscopic|gastrointestinal) )*(?P<name>\w+)"
    r"(?:, unspecified|, not elsewhere classified)?"
)
_ALSO_CALLED = {"hemorrhage": "bleeding"}


def noted_links(taxonomy: Taxonomy, complication: str) -> list[Link]:
    """A link for each pair of titles, "with" and "without" it, where one of its notes points.

    Hematuria excludes "acute cystitis with hematuria", so beside it any cystitis is "with".
    """
    concept = taxonomy[complication]
    if not (concept.billable and (title := _GENERAL.fullmatch(concept.label.lower()))):
        return []
    names = {title["name"], _ALSO_CALLED.get(title["name"], title["name"])}
    categories = dict.fromkeys(
        reference.first[:3]
        for note in notes(taxonomy, complication)
        if note.kind == "excludes1" and re.search(rf"\b{title['name']}\b", note.text)
        for reference in references(note.text)
        if reference.first[:3] == reference.last[:3] and reference.first[:3] in taxonomy
    )
    return [
        Link((without, code), (Case(code, ((complication,),)),), (without, complication))
        for category in categories
        for name in names
        for code, without in _pairs(taxonomy, category, name)
    ]


def _pairs(taxonomy: Taxonomy, category: str, name: str) -> Iterator[tuple[str, str]]:
    concepts = (taxonomy[code] for code in sorted(taxonomy.descendants(category)))
    codes = {c.label.replace(",", ""): c.id for c in concepts if c.billable and c.offered}
    for title, code in codes.items():
        other = title.replace(f" with {name}", f" without {name}")
        if other != title and other in codes:
            yield code, codes[other]
