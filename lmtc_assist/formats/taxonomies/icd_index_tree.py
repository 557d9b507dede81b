"""The alphabetic index of ICD-10-CM and its tables, as the tree that a coder walks."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from xml.etree.ElementTree import Element

from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.xml_trees import read_xml
from lmtc_assist.formats.taxonomies.icd_index import CODE, index_terms
from lmtc_assist.formats.taxonomies.icd_references import (
    DISEASES,
    DRUGS,
    EXTERNAL_CAUSES,
    NEOPLASMS,
    References,
)
from lmtc_assist.formats.taxonomies.icd_tabular import text_of
from lmtc_assist.formats.taxonomies.icd_titles import bare_title, spellings
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.taxonomy.alphabetic_index import (
    AlphabeticIndex,
    CrossReference,
    IndexCode,
    IndexEntry,
)

HOW_TO_ADD = (
    "The CDC publishes it with the tabular list, as XML files for the index, the external causes, "
    "the drugs and the neoplasms."
)

_PARTS = (DISEASES, NEOPLASMS, DRUGS, EXTERNAL_CAUSES)
_PRINTED = {
    "code": "{}",
    "cell": "{}",
    "manif": "[{}]",
    "seecat": "see category {}",
    "subcat": "see subcategory {}",
}
_NAMED_CATEGORY = re.compile(rf"(?i:(?:sub)?category) ({CODE.pattern})\.?-?")
_CATEGORY = re.compile(r"[A-DF-UW-Z]\d\w")  # ICD-9-CM has categories that begin with E and V too.


def is_indexed(taxonomy: Taxonomy) -> bool:
    """Whether it has the codes that this index leads to."""
    return any(c.billable is not None and _CATEGORY.fullmatch(c.id) for c in taxonomy)


@contextmanager
def _without_collections() -> Iterator[None]:
    """An index is a million objects and no garbage. Walking them took longer than reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collections()
def read_index(files: Sequence[File]) -> AlphabeticIndex:
    """The files are read together, as they refer to one another."""
    roots = [read_xml(file) for file in files]
    parts: dict[str, IndexEntry] = {}
    for file, root in zip(files, roots, strict=True):
        headings = {h.get("col"): text_of(h) for h in root.findall("indexHeading/head")}
        main_terms = [_entry(node, headings) for node in root.findall("letter/mainTerm")]
        if not main_terms:
            raise file.error("the index holds no main terms.")
        name = _name(root, " ".join(headings.values()))
        part = parts.setdefault(name, IndexEntry([name]))
        # A folder may hold the publisher's zip beside its unpacked files.
        if [t.title for t in part.children] != [t.title for t in main_terms]:
            part.children += main_terms
    ordered = [parts[name] for name in _PARTS if name in parts]
    references = References(ordered)
    for part in ordered:
        for entry in part.walk():
            if entry.references:
                entry.references = [references.resolved(r, part) for r in entry.references]
    return AlphabeticIndex(ordered, index_terms(roots))


def _name(root: Element, headings: str) -> str:
    """The tables have no title, and are told by their columns."""
    if headings:
        return DRUGS if "poisoning" in headings.lower() else NEOPLASMS
    return EXTERNAL_CAUSES if "external" in text_of(root.find("title")).lower() else DISEASES


def _entry(node: Element, headings: dict[str | None, str]) -> IndexEntry:
    title, codes, categories, children = [""], [], [], []
    references: list[CrossReference[IndexEntry]] = []
    for part in node:
        if part.tag == "term":
            children.append(_entry(part, headings))
        elif part.tag == "title":
            title = [" ".join((part.text or "").split())]
            for modifier in part:
                title += [text_of(modifier), " ".join((modifier.tail or "").split())]
        elif part.tag in ("see", "seeAlso"):
            text, also = text_of(part), part.tag == "seeAlso"
            if named := _NAMED_CATEGORY.fullmatch(text):
                categories.append(IndexCode(f"see {'also ' * also}{text}", (named[1],)))
            else:
                references.append(CrossReference(text, also, None))
        elif part.tag in _PRINTED and (text := text_of(part)).strip("-"):
            if code := _code(part.tag, text, headings.get(part.get("col"), "")):
                codes.append(code)
            else:  # Words that the publisher has tagged as a code are still there to be read.
                title += [f"[{text}]", ""]
    names = spellings(bare_title(" ".join(title[::2])))
    return IndexEntry(title, names, codes + categories, references, children)


@lru_cache(maxsize=4096)
def _code(tag: str, text: str, column: str) -> IndexCode | None:
    if not (code := CODE.match(text)):
        return None
    # The index pads a code that awaits its seventh character, as in T50.5X or W19.XXX.
    ids = tuple(dict.fromkeys((code[0], code[0].rstrip("X").rstrip("."))))
    return IndexCode(_PRINTED[tag].format(text), ids, column, tag == "manif")
