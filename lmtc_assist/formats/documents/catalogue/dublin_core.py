"""Documents from Dublin Core: simple, qualified, and as DSpace writes it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lmtc_assist.documents import Document, Heading
from lmtc_assist.formats.documents.catalogue.rdf_writing import MACHINE_ASSIGNED
from lmtc_assist.formats.documents.catalogue.records import (
    UNCONTROLLED,
    catalogued,
    is_withdrawn,
    keywords,
    refuse_packed,
    tidy,
    usable,
)
from lmtc_assist.formats.documents.marks import no_note
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.xml_records import first_parents, read_records

_SIGNS = re.compile(r"purl\.org/dc/(elements|terms)/|<dublin_core[\s>]|/dspace/dim")
_OTHER_KINDS = re.compile(
    r"""<dublin_core\s[^>]{0,200}schema=["'](?!dc(terms)?["'])|core#Concept|<skos:Concept|"""
    r"<owl:(Class|Ontology)|<rss[\s>]|<svg[\s>]|<cp:coreProperties"
)
_FIRST_ELEMENT = re.compile(
    r"\{https?://purl\.org/dc/[^}]*\}(title|identifier|description|abstract)|dcvalue|"
    r"\{[^}]*/dspace/dim\}field"
)
_VALUES = ("title", "description", "abstract", "dcvalue", "field")
_NO_VOCABULARY = {"other": "", "none": "", "uri": "", "classification": ""} | dict.fromkeys(
    ("keyword", "keywords", "free"), UNCONTROLLED
)
_SHARED_ID = re.compile(r"(?i)(urn:)?is[sb]n|\d{4}-\d{3}[\dX]$|.*\s")


class Value(NamedTuple):
    """Such as `subject`, `lcsh` and "Trade"."""

    element: str
    qualifier: str
    text: str
    identifier: str = ""


def is_dublin_core(file: File) -> bool:
    start = file.start()
    return bool(_SIGNS.search(start)) and not _OTHER_KINDS.search(start)


def read_dublin_core(file: File) -> Iterator[Document]:
    def records() -> Iterator[Document | str]:
        # No standard names the element around a record's values.
        own, within = first_parents(file, _FIRST_ELEMENT)
        for outer in read_records(file, {"record", own}, within, limits.FILE_BYTES):
            refuse_packed(outer, file.name)
            given = outer.findtext("header/identifier", "")
            if is_withdrawn(outer):
                yield "withdrawn"
            elif holders := _holders(outer):
                for holder in holders:
                    yield from_values(given, map(_value, holder), _attribute(holder, "about"))
            elif outer.tag in ("record", own):
                yield "untitled"

    return usable(records(), file.name, file.report or no_note)


def _holders(outer: Element) -> list[Element]:
    """The outermost elements with a record's values. A collection may have a title too."""
    if outer.tag == "about":  # OAI-PMH's description of the record itself.
        return []
    if not any(child.tag in _VALUES for child in outer):
        return [holder for child in outer for holder in _holders(child)]
    members = (child for child in outer if child.tag in ("record", "dc"))
    return [holder for member in members for holder in _holders(member)] or [outer]


def from_values(
    identifier: str, values: Iterable[Value], about: str = "", line: int | None = None
) -> Document:
    """Without an `identifier`, the record's own is taken, and failing that its URI `about`."""
    others: dict[str, list[str]] = defaultdict(list)
    headings: list[Heading] = []
    for value in values:
        qualifier = "" if value.qualifier.lower() == "none" else value.qualifier.lower()
        if value.element in ("subject", MACHINE_ASSIGNED):
            headings += _headings(value, _NO_VOCABULARY.get(qualifier, qualifier))
        elif text := value.text.strip() or value.identifier:
            key = f"{value.element}.{qualifier}" if qualifier else value.element
            key = {"description.abstract": "abstract"}.get(key, key)
            others["language" if value.element == "language" else key].append(text)
    title, *titles = others.pop("title", [""])
    abstracts = others.pop("abstract", None) or others.pop("description", [])
    ids = [one for key in ("uri", "doi", "") for one in others[f"identifier.{key}".rstrip(".")]]
    # An ISSN is that of a whole journal, and an identifier with spaces is a citation.
    own = [one for one in ids if not _SHARED_ID.match(one)]
    own = ids if about.startswith("urn:lmtc-document:") else own
    chosen = identifier or next((one for one in own if "://" in one), own[0] if own else about)
    others["identifier"] = [one for one in others["identifier"] if one != chosen]
    return catalogued(chosen, title, abstracts, headings, others | {"other_titles": titles}, line)


def _headings(value: Value, vocabulary: str) -> list[Heading]:
    found = list(keywords([value.text], vocabulary))
    if value.identifier:
        found = [Heading(tidy(value.text), vocabulary, (value.identifier,))]
    return [replace(heading, machine=value.element == MACHINE_ASSIGNED) for heading in found]


def _value(element: Element) -> Value:
    text = "".join(element.itertext())
    names = ("resource", "valueURI", "authority")
    identifier = next(filter(None, (_attribute(element, name) for name in names)), "")
    if len(element) == 1:  # RDF may describe a subject in place.
        identifier = identifier or _attribute(element[0], "about")
    if name := element.get("element"):
        schema = element.get("mdschema", "dc")
        name = name if schema in ("dc", "dcterms") else f"{schema}.{name}"
        return Value(name, element.get("qualifier", ""), text, identifier)
    scheme = _attribute(element, "type") or _attribute(element, "scheme")
    is_qualified = element.tag in ("subject", "identifier")
    return Value(element.tag, scheme.rpartition(":")[2] * is_qualified, text, identifier)


def _attribute(element: Element, name: str) -> str:
    """In any namespace."""
    return next((v.strip() for k, v in element.items() if k.rpartition("}")[2] == name), "")
