"""MeSH as the NLM publishes it: the descriptors in XML, and the tree file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element

from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.xml_records import has_root, read_records, words
from lmtc_assist.formats.taxonomies.unread import Reading, report
from lmtc_assist.taxonomy import Concept

_TREE_NUMBER = re.compile(r"[A-Z]\d\d(\.\d+)*")
# Both files leave out the top level, which only the first letter of a number gives.
_CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}
_READ = {"DescriptorUI", "DescriptorName", "TreeNumberList", "ConceptList", "SeeRelatedList"}


def is_mesh_xml(file: File) -> bool:
    return has_root(file, "(Descriptor|Qualifier|Supplemental)RecordSet|PharmacologicalActionSet")


def read_mesh_descriptors(file: File) -> Reading:
    if not has_root(file, "DescriptorRecordSet"):
        raise file.error(
            "MeSH's qualifiers, supplementary concepts and pharmacological actions are not read. "
            "Use its descriptors, such as desc2026.xml."
        )
    found: list[tuple[Concept, list[str]]] = []
    unread: set[str] = set()
    for record in read_records(file, {"DescriptorRecord"}):
        concept = _descriptor(record)
        if not concept.id:
            raise file.error(f"descriptor number {len(found) + 1:,} has no DescriptorUI.")
        stated = filter(None, map(words, record.iterfind("TreeNumberList/TreeNumber")))
        found.append((concept, list(stated)))
        unread.update(child.tag for child in record)
    id_at = {number: concept.id for concept, numbers in found for number in numbers}
    ids = {concept.id for concept, _ in found}
    yield from _categories(id_at)
    for concept, numbers in found:
        yield replace(
            concept,
            parents=tuple(dict.fromkeys(_parent(number, id_at) for number in numbers)),
            notation=numbers[0] if numbers else "",
            related=tuple(other for other in concept.related if other in ids),
        )
    yield from report(file.name, "elements that were not read", sorted(unread - _READ))


def _descriptor(record: Element) -> Concept:
    label = words(record.find("DescriptorName/String"))
    terms: dict[bool, dict[str, None]] = {False: {}, True: {}}
    for term in record.iterfind("ConceptList/Concept/TermList/Term"):
        if (text := words(term.find("String"))) not in ("", label):
            terms[term.get("IsPermutedTermYN") == "Y"][text] = None
    related = record.iterfind("SeeRelatedList/*/DescriptorReferredTo/DescriptorUI")
    return Concept(
        words(record.find("DescriptorUI")),
        label,
        alt_labels=tuple(terms[False]),
        kind="descriptor",
        related=tuple(map(words, related)),
        scope_note=words(record.find("ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote")),
        index_terms=tuple(terms[True]),
    )


def read_mesh_trees(file: File) -> Iterator[Concept]:
    """A heading is its own id: the file has no other, and tree numbers move every year."""
    heading_at: dict[str, str] = {}
    for line, text in enumerate(file.lines(), 1):
        if text := clean(text).strip():
            heading, _, number = (part.strip() for part in text.rpartition(";"))
            if not heading or not _TREE_NUMBER.fullmatch(number):
                raise file.error("a line must hold a heading, a semicolon and a tree number.", line)
            heading_at[number] = heading
    yield from _categories(heading_at)
    for number, heading in heading_at.items():
        parent = _parent(number, heading_at)
        yield Concept(heading, heading, (parent,), kind="descriptor", notation=number)


def _categories(numbers: Iterable[str]) -> Iterator[Concept]:
    for letter in sorted({number[0] for number in numbers}):
        label = _CATEGORIES.get(letter, letter)
        yield Concept(letter, label, kind="category", assignable=False, notation=letter)


def _parent(number: str, id_at: Mapping[str, str]) -> str:
    above = number.rpartition(".")[0]
    return id_at.get(above, above) or number[0]
