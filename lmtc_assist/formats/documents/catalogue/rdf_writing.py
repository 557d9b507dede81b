"""Write documents as RDF, with a `dct:subject` for each label."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement

from lmtc_assist.documents import Document
from lmtc_assist.formats.io.json_records import encode
from lmtc_assist.formats.io.uris import to_uri
from lmtc_assist.formats.io.xml_writing import serialized
from lmtc_assist.taxonomy import Taxonomy

MACHINE_ASSIGNED = "machineAssigned"
"""Our own property. Whoever reads `dct:subject` alone gets only what a person chose."""

_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dct": "http://purl.org/dc/terms/",
    "lmtc": "urn:lmtc-assist:",
}


def write_turtle(
    documents: Iterable[Document], stream: BinaryIO, _taxonomy: Taxonomy, text: bool
) -> int:
    stream.write(
        "".join(f"@prefix {name}: <{uri}> .\n" for name, uri in _PREFIXES.items()).encode()
    )
    count = 0
    for document in documents:
        # A JSON string is a Turtle string too.
        statements = [f"{name} {encode(value)}" for name, value in _literals(document, text)]
        statements += [f"{name} <{uri}>" for name, uri in _subjects(document)]
        listed = " ;\n    ".join(statements)
        stream.write(f"\n<{_uri(document)}>\n    {listed} .\n".encode())
        count += 1
    return count


def write_rdf_xml(
    documents: Iterable[Document], stream: BinaryIO, _taxonomy: Taxonomy, text: bool
) -> int:
    declared = " ".join(f'xmlns:{name}="{uri}"' for name, uri in _PREFIXES.items())
    stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF {declared}>\n'.encode())
    count = 0
    for document in documents:
        element = Element("rdf:Description", {"rdf:about": _uri(document)})
        for name, value in _literals(document, text):
            SubElement(element, name).text = value
        for name, uri in _subjects(document):
            SubElement(element, name, {"rdf:resource": uri})
        stream.write(serialized(element) + b"\n")
        count += 1
    stream.write(b"</rdf:RDF>\n")
    return count


def _uri(document: Document) -> str:
    """Apart from the concepts' own, since a document and a concept may have one id."""
    if to_uri(document.id) == document.id:
        return document.id
    return f"urn:lmtc-document:{quote(document.id, safe='')}"


def _literals(document: Document, text: bool) -> Iterator[tuple[str, str]]:
    values = {
        "dct:identifier": document.id,
        "dct:title": document.title,
        "dct:description": document.text if text else "",
        "dct:language": document.metadata.get("language"),
    }
    return ((name, value) for name, value in values.items() if value and isinstance(value, str))


def _subjects(document: Document) -> Iterator[tuple[str, str]]:
    yield from (("dct:subject", to_uri(concept)) for concept in document.accepted)
    yield from ((f"lmtc:{MACHINE_ASSIGNED}", to_uri(concept)) for concept in document.machine)
