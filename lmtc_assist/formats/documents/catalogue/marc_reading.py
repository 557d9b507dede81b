"""Documents from MARC 21 and MARCXML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from pymarc import Record

from lmtc_assist.documents import Document, MarcRecord, fingerprint
from lmtc_assist.formats.documents.catalogue import iso2709, marcxml
from lmtc_assist.formats.documents.catalogue.marc_subjects import headings
from lmtc_assist.formats.documents.catalogue.records import (
    catalogued,
    is_withdrawn,
    refuse_packed,
    usable,
)
from lmtc_assist.formats.documents.marks import no_note
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.xml_records import read_records
from lmtc_assist.formats.io.xml_writing import serialized

_SIGNS = re.compile(
    r"""(<|&lt;)([\w.-]+:)?(controlfield|datafield)\s|metadataPrefix=["']marc|"""
    r"<([\w.-]+:)?collection\s[^>]{0,500}MARC21/slim"
)
_NOT_BIBLIOGRAPHIC = "quvwxyz"
_NOT_FOR_SORTING = re.compile("[\x98\x9c]|<<|>>")
_LAST_MARK = re.compile(r"\s?[/:;=,]$|(?<=\w\w)\.$")


def read_marc(file: File) -> Iterator[Document]:
    def records() -> Iterator[Document | str]:
        for number, data in enumerate(iso2709.split_records(file), 1):
            try:
                yield _document(iso2709.decode(data), data)
            except RecordError as error:
                raise file.error(f"record {number}: {error}") from None

    return usable(records(), file.name, file.report or no_note)


def is_marcxml(file: File) -> bool:
    return file.suffix == ".marcxml" or bool(_SIGNS.search(file.start()))


def read_marcxml(file: File) -> Iterator[Document]:
    def records() -> Iterator[Document | str]:
        # OAI-PMH and SRU wrap each in a `record` of their own.
        for number, outer in enumerate(read_records(file, ["record"], limit=limits.FILE_BYTES), 1):
            refuse_packed(outer, file.name)
            found = [inner for inner in outer.iter("record") if marcxml.field_elements(inner)]
            if not found:
                yield "withdrawn" if is_withdrawn(outer) else "untitled"
            try:
                yield from map(_from_element, found)
            except RecordError as error:
                raise file.error(f"record {number}: {error}") from None

    return usable(records(), file.name, file.report or no_note)


def _from_element(element: Element) -> Document | str:
    element.tail = None
    return _document(marcxml.decode(element), serialized(element))


def _document(record: Record, data: bytes) -> Document | str:
    if record.leader[6] in _NOT_BIBLIOGRAPHIC:
        return "not_bibliographic"
    if record.leader[5] == "d":
        return "withdrawn"
    abstracts = (" ".join(field.get_subfields("a", "b")) for field in record.get_fields("520"))
    names = _values(record, "a", "100", "110", "111", "700", "710", "711")
    others = {"language": _languages(record), "creator": [name.rstrip(", ") for name in names]}
    identifier = _control(record, "001").strip() or next(iter(_values(record, "a", "035")), "")
    title = "" if (title := _title(record)) == f"[{identifier}]" else title  # Our own stand-in.
    identifier = identifier or _made_id(record)
    document = catalogued(identifier, title, abstracts, headings(record.fields), others)
    return replace(document, marc=MarcRecord(data))


def _made_id(record: Record) -> str:
    """Editions and volumes share a title. What an export may change is left out."""
    kept = (field for field in record.fields if not field.tag.startswith(("005", "6", "88")))
    return fingerprint(" ".join(field.value() for field in kept))[:12]


def _title(record: Record) -> str:
    title = ""
    for code, value in next((field.subfields for field in record.get_fields("245")), ()):
        if code in ("a", "b", "k", "n", "p") and value.strip():
            # German records leave out the punctuation between the parts.
            gap = " " if title.endswith((*".,:;=/?!",)) else " : " if code == "b" else ". "
            title += gap * bool(title) + value.strip()
    return _LAST_MARK.sub("", _NOT_FOR_SORTING.sub("", title))


def _languages(record: Record) -> list[str]:
    given = [code.strip() for code in _values(record, "a", "041")]
    # Older records run their codes together, as in "engger".
    apart = (re.findall("...", c) if re.fullmatch("([a-z]{3})+", c) else [c] for c in given if c)
    fixed = _control(record, "008")[35:38]
    return [code for codes in apart for code in codes] or [fixed] * fixed.isalpha()


def _control(record: Record, tag: str) -> str:
    return next((field.data or "" for field in record.get_fields(tag)), "")


def _values(record: Record, code: str, *tags: str) -> list[str]:
    return [value for field in record.get_fields(*tags) for value in field.get_subfields(code)]
