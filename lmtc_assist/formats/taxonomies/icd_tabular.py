"""The tabular list of ICD-10-CM, as the CDC publishes it in XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.xml_trees import read_xml
from lmtc_assist.taxonomy import Concept

_NOTE_KINDS = {
    "includes": "includes",
    "excludes1": "excludes1",
    "excludes2": "excludes2",
    "codeFirst": "code_first",
    "useAdditionalCode": "use_additional_code",
    "codeAlso": "code_also",
    "notes": "notes",
    "sevenChrNote": "seventh_character",
}
_RANGE = re.compile(r"\s*\((\w{3}(?:\s*-\s*\w{3})?)\)$")
_EXCEPTION = re.compile(
    r"7th characters? (?P<seventh>.+?) do(?:es)? not apply to codes in (?:sub)?category "
    r"(?P<prefix>[\w.]+) with 6th characters? (?P<sixth>.+)"
)
_CHARACTER = re.compile(r"\b[A-Z0-9]\b")


@dataclass(frozen=True, slots=True)
class _Sevenths:
    """The seventh characters in force at a code."""

    meanings: tuple[tuple[str, str], ...] = ()
    exceptions: tuple[re.Pattern[str], ...] = ()

    def at(self, node: Element, notes: dict[str, tuple[str, ...]]) -> "_Sevenths":
        found = self
        if (definition := node.find("sevenChrDef")) is not None:
            meanings = [(e.get("char", ""), text_of(e)) for e in definition.findall("extension")]
            found = replace(found, meanings=tuple(meanings))
        # Only prose says that a patient who died has no later encounter.
        for note in (*notes.get("notes", ()), *notes.get("seventh_character", ())):
            if match := _EXCEPTION.search(note):
                sixth, seventh = (
                    "|".join(_CHARACTER.findall(match[part])) for part in ("sixth", "seventh")
                )
                ruled_out = re.compile(rf"{re.escape(match['prefix'])}.*({sixth})({seventh})")
                found = replace(found, exceptions=(*found.exceptions, ruled_out))
        return found

    def extend(self, code: str, label: str) -> Iterator[Concept]:
        padded = (code if "." in code else f"{code}.").ljust(7, "X")
        for character, meaning in self.meanings:
            full = padded + character
            if not any(exception.fullmatch(full) for exception in self.exceptions):
                name = f"{label}, {meaning}"
                yield Concept(full, name, (code,), kind="extension", notation=full, billable=True)


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def is_tabular(file: File) -> bool:
    return "<ICD10CM.tabular" in file.start()


def read_tabular(file: File) -> Iterator[Concept]:
    root = read_xml(file)
    for number, chapter in enumerate(root.findall("chapter"), 1):
        # A chapter's range moves between releases and may equal a block's; its number does not.
        chapter_id = f"chapter-{text_of(chapter.find('name')) or number}"
        yield _group(chapter, chapter_id, "chapter", ())
        # A block of blocks, such as T20-T32, is written as an empty one before its members.
        wrappers: list[tuple[str, str]] = []
        for section in chapter.findall("section"):
            ends = section.get("id", "").split("-")
            first, last = ends[0].strip(), ends[-1].strip()
            if not first:
                raise file.error(f"a section of {chapter_id} has no id.")
            wrappers = [w for w in wrappers if _covers(w, first)]
            parent = "-".join(wrappers[-1]) if wrappers else chapter_id
            block = _group(section, f"{first}-{last}", "block", (parent,))
            yield block
            codes = section.findall("diag")
            if not codes:
                wrappers.append((first, last))
            for code in codes:
                yield from _codes(file, code, block.id, _Sevenths().at(section, {}))


def _covers(block: tuple[str, str], category: str) -> bool:
    return block[0] <= category <= block[1]


def _group(node: Element, concept_id: str, kind: str, parents: tuple[str, ...]) -> Concept:
    description = text_of(node.find("desc"))
    stated = _RANGE.search(description)
    return Concept(
        concept_id,
        _RANGE.sub("", description) or concept_id,
        parents,
        kind=kind,
        assignable=False,
        notation=stated[1].replace(" ", "") if stated and kind == "chapter" else concept_id,
        notes=_notes(node),
    )


def _codes(file: File, node: Element, parent: str, inherited: _Sevenths) -> Iterator[Concept]:
    code, label = text_of(node.find("name")), text_of(node.find("desc"))
    if not code or not label:
        raise file.error(f"a code under {parent} has no name or no description.")
    notes = _notes(node)
    sevenths = inherited.at(node, notes)
    children = node.findall("diag")
    terms = [text_of(note) for group in node.findall("inclusionTerm") for note in group]
    yield Concept(
        code,
        label,
        (parent,),
        alt_labels=tuple(dict.fromkeys(filter(None, (*terms, *notes.get("includes", ()))))),
        kind="subcategory" if "." in code else "category",
        notation=code,
        notes=notes,
        billable=not children and not sevenths.meanings,
    )
    for child in children:
        yield from _codes(file, child, code, sevenths)
    if not children:
        yield from sevenths.extend(code, label)


def _notes(node: Element) -> dict[str, tuple[str, ...]]:
    notes: dict[str, tuple[str, ...]] = {}
    for group in node:
        if kind := _NOTE_KINDS.get(group.tag):
            notes[kind] = (*notes.get(kind, ()), *filter(None, map(text_of, group)))
    return notes
