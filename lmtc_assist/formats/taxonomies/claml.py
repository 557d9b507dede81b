"""ClaML (ISO 13120), in which the WHO and national institutes publish their classifications."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.xml_records import has_root, read_records, words
from lmtc_assist.formats.taxonomies.headings import says_retired
from lmtc_assist.formats.taxonomies.languages import Text, Translated, base_language, translated
from lmtc_assist.formats.taxonomies.unread import Reading, report
from lmtc_assist.taxonomy import Concept

MOST_MODIFIED = 1_000_000
"""The codes that modifiers may make. Each further modifier of a class multiplies them."""

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_GROUPS = ("chapter", "block", "component")
_TITLES = ("preferredLong", "preferred")
_SYNONYMS = ("inclusion", "synonym", "short", "shortTitle")
_SCOPE = ("definition", "description")
_APART = ("Fragment", "Para", "ListItem", "Cell", "Reference")
_READ = {"SuperClass", "SubClass", "Rubric", "ModifiedBy", "ExcludeModifier"}

_Modifiers = dict[str, set[str] | None]
"""By a modifier's code, those of its classes that are valid. None is all."""


class _Ending(NamedTuple):
    """A ModifierClass: a further character, and what it adds to a title."""

    concept: Concept
    not_after: set[str]
    """Classes of the preceding modifier, each as that modifier's code, a space and its own."""


def is_claml(file: File) -> bool:
    return has_root(file, "ClaML")


def read_claml(file: File) -> Reading:
    classes: list[Concept] = []
    above: dict[str, list[str]] = defaultdict(list)
    endings: dict[str, list[_Ending]] = defaultdict(list)
    modifiers: dict[str, _Modifiers] = {}
    unread: set[str] = set()
    for element in read_records(file, {"Class", "ModifierClass"}):
        concept = _concept(element, file.language)
        if not concept.id:
            raise file.error(f"a {element.tag} has no code.")
        if element.tag == "ModifierClass":
            barred = element.iterfind("Meta[@name='excludeOnPrecedingModifier']")
            ending = _Ending(concept, {meta.get("value", "") for meta in barred})
            endings[element.get("modifier", "")].append(ending)
            continue
        classes.append(concept)
        above[concept.id] += _codes(element, "SuperClass")
        for child in _codes(element, "SubClass"):
            above[child].append(concept.id)
        modifiers[concept.id] = _modifiers(element)
        unread.update(child.tag for child in element)

    inner = {parent for child in modifiers for parent in above[child]}
    made, undefined = 0, set()
    for concept in classes:
        parents = tuple(dict.fromkeys(above[concept.id]))
        yield replace(concept, label=concept.label or concept.id, parents=parents)
        if concept.id in inner or not concept.assignable:
            continue
        applied = _inherited(concept.id, above, modifiers) if endings else modifiers[concept.id]
        undefined |= applied.keys() - endings.keys()
        for modified in _modified(concept, applied, endings):
            if (made := made + 1) > MOST_MODIFIED:
                raise file.error(f"its modifiers make more than {MOST_MODIFIED:,} codes.")
            if modified.id not in modifiers:
                yield modified
    untitled = (concept.id for concept in classes if not concept.label)
    yield from report(file.name, "classes with no title are shown by their code", untitled)
    absent = (code for code in above if code not in modifiers)
    yield from report(file.name, "subclasses that are not in the file were ignored", absent)
    yield from report(file.name, "modifiers that have no classes were ignored", sorted(undefined))
    yield from report(file.name, "elements that were not read", sorted(unread - _READ))


def _concept(element: Element, language: str) -> Concept:
    rubrics, names = _rubrics(element, language)

    def take(kinds: tuple[str, ...]) -> list[str]:
        return [text for kind in kinds for text in rubrics.pop(kind, ())]

    # Beside a long title, the short one is a fragment such as "Upper lip", and no synonym.
    titles, short = take(_TITLES[:1]), take(_TITLES[1:])
    if titles and short:
        rubrics["short title"] = short
    label, *others = titles or short or [""]
    code, kind = element.get("code", "").strip(), element.get("kind", "concept")
    return Concept(
        code,
        label,
        alt_labels=tuple(dict.fromkeys([*others, *take(_SYNONYMS)])),
        kind=kind,
        assignable=kind.lower() not in _GROUPS,
        notation=code,
        scope_note="\n".join(take(_SCOPE)),
        notes={name: tuple(texts) for name, texts in rubrics.items() if texts},
        translations=names.labels,
        translated_alt_labels=names.synonyms,
        retired=says_retired(element.get("status", "")),
    )


def _rubrics(element: Element, language: str) -> tuple[dict[str, list[str]], Translated]:
    """The texts by kind, in the project's language where it has them, and the names in others."""
    own = base_language(language)
    rubrics: dict[str, list[str]] = defaultdict(list)
    native: dict[str, list[str]] = defaultdict(list)
    foreign: dict[str, list[Text]] = defaultdict(list)
    for rubric in element.iterfind("Rubric"):
        kind = rubric.get("kind", "note")
        labels = [
            (label.get(_LANGUAGE) or own, text)
            for label in rubric.iterfind("Label")
            if (text := _text(label, kind))
        ]
        ours = [text for tag, text in labels if base_language(tag) == own]
        native[kind] += ours
        foreign[kind] += [(tag, text) for tag, text in labels if base_language(tag) != own]
        rubrics[kind] += ours or [text for _, text in labels[:1]]
    if any(native[kind] for kind in _TITLES):  # Then no other language need stand in for a name.
        rubrics |= {kind: native[kind] for kind in _TITLES + _SYNONYMS}
    long = {base_language(tag) for tag, _ in foreign["preferredLong"]}
    short = [title for title in foreign["preferred"] if base_language(title[0]) not in long]
    synonyms = (synonym for kind in _SYNONYMS for synonym in foreign[kind])
    return rubrics, translated(foreign["preferredLong"] + short, synonyms, language)


def _text(label: Element, kind: str) -> str:
    """ClaML leaves the spaces and brackets around these elements to whoever prints it."""
    for part in label.iter():
        if part.tag == "Reference" and part.get("class") == "in brackets" and kind in _SYNONYMS:
            part.text = ""
        elif part.tag == "Reference" and part.get("class") == "in brackets":
            part.text = f" ({part.text or ''})"
        elif part.tag in _APART:
            part.text = f" {part.text or ''}"
            if part.tag != "Reference":
                part.tail = f" {part.tail or ''}"
    return words(label)


def _codes(element: Element, tag: str) -> list[str]:
    return [code for child in element.iterfind(tag) if (code := child.get("code", "").strip())]


def _modifiers(element: Element) -> _Modifiers:
    stated = sorted(element.iterfind("ModifiedBy"), key=lambda by: by.get("position", ""))
    valid = {by.get("code", ""): set(_codes(by, "ValidModifierClass")) or None for by in stated}
    return valid | {code: set() for code in _codes(element, "ExcludeModifier")}


def _inherited(code: str, above: dict[str, list[str]], stated: dict[str, _Modifiers]) -> _Modifiers:
    """A modifier holds for every class below the one that names it, until one excludes it."""
    path = {code: None}
    while above.get(code) and (code := above[code][0]) not in path:
        path[code] = None
    return {name: valid for at in reversed(path) for name, valid in stated.get(at, {}).items()}


def _modified(
    concept: Concept, modifiers: _Modifiers, endings: dict[str, list[_Ending]]
) -> Iterator[Concept]:
    level = [(concept, "")]
    for modifier, valid in modifiers.items():
        below = []
        for parent, last in level:
            for ending, not_after in endings.get(modifier, ()):
                if (valid is not None and ending.id not in valid) or last in not_after:
                    continue
                needs_dot = re.fullmatch(r"[A-Z]\d\d", parent.id) and ending.id[0] != "."
                code = parent.id + "." * bool(needs_dot) + ending.id
                child = Concept(
                    code,
                    f"{parent.label or parent.id}: {ending.label or ending.id}",
                    (parent.id,),
                    kind=parent.kind,
                    notation=code,
                    scope_note=ending.scope_note,
                    # They hold for the ending alone, so they are no synonyms of the whole code.
                    notes={**ending.notes, "inclusion": ending.alt_labels}
                    if ending.alt_labels
                    else ending.notes,
                    retired=parent.retired or ending.retired,
                )
                below.append((child, f"{modifier} {ending.id}"))
                yield child
        level = below or level
