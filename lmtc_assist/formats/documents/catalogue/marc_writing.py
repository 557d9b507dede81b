"""Write documents as MARC 21 or MARCXML: their original records, or else minimal ones."""

import re
from collections.abc import Iterable
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, fromstring

from pymarc import Field, Indicators, Record, Subfield

from lmtc_assist.documents import Document, MarcRecord
from lmtc_assist.errors import UserError
from lmtc_assist.formats.documents.catalogue import iso2709, marcxml
from lmtc_assist.formats.documents.catalogue.marc_editing import Entry, with_subjects
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.xml_writing import serialized
from lmtc_assist.taxonomy import Taxonomy

_LONGEST_ABSTRACT = iso2709.LONGEST_FIELD - 5
_CONTROL = re.compile("[\x00-\x1f]+")


def write_marc(
    documents: Iterable[Document], stream: BinaryIO, taxonomy: Taxonomy, text: bool
) -> int:
    count = 0
    for document in documents:
        try:
            stream.write(_binary(*_edited(document, taxonomy, text)))
        except RecordError as error:
            cause = f"The record of {document.id!r} does not fit binary MARC: {error}."
            raise UserError(f"{cause} Export MARCXML.") from None
        count += 1
    return count


def write_marcxml(
    documents: Iterable[Document], stream: BinaryIO, taxonomy: Taxonomy, text: bool
) -> int:
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write(f'<collection xmlns="{marcxml.NAMESPACE}">\n'.encode())
    count = 0
    for document in documents:
        stream.write(serialized(_element(*_edited(document, taxonomy, text))) + b"\n")
        count += 1
    stream.write(b"</collection>\n")
    return count


def _edited(
    document: Document, taxonomy: Taxonomy, text: bool
) -> tuple[bytes | Element, Record, list[Entry]]:
    """The original, its fields, and what is to be written of them."""
    marc = document.marc or MarcRecord(b"", vocabulary="local")
    original: bytes | Element
    if marc.data[:1].isdigit():
        original, record = marc.data, iso2709.decode(marc.data)
    else:
        original = fromstring(marc.data) if marc.data else _minimal(document)
        record = marcxml.decode(original)
    entries = with_subjects(record.fields, document, marc, taxonomy)
    if not text:
        entries = [
            e for e in entries if not (isinstance(e, int) and _is_abstract(record.fields[e]))
        ]
    return original, record, entries


def _is_abstract(field: Field) -> bool:
    return field.tag == "520" or (field.tag == "880" and (field.get("6") or "").startswith("520"))


def _binary(original: bytes | Element, record: Record, entries: list[Entry]) -> bytes:
    leader, raw, in_unicode = str(record.leader), [], True
    if not isinstance(original, bytes):
        leader = f"{leader[:9]}a22{leader[12:20]}4500"
    elif entries == list(range(len(record.fields))):
        return original
    else:
        raw, in_unicode = iso2709.raw_fields(original), iso2709.is_unicode(original)

    def encoded(entry: Entry) -> tuple[str, bytes]:
        field = record.fields[entry] if isinstance(entry, int) else entry
        if raw and isinstance(entry, int):
            return field.tag, raw[entry]
        return field.tag, iso2709.encode_field(field, in_unicode)

    return iso2709.encode(leader, map(encoded, entries))


def _element(original: bytes | Element, record: Record, entries: list[Entry]) -> Element:
    if isinstance(original, bytes):
        own = list(map(marcxml.element_of, record.fields))
        original = _led_by(f"{record.leader[:9]}a{record.leader[10:]}")
    elif entries == list(range(len(own := marcxml.field_elements(original)))):
        return original
    fields = [own[e] if isinstance(e, int) else marcxml.element_of(e) for e in entries]
    replaced = set(own)
    original[:] = [*(child for child in original if child not in replaced), *fields]
    return original


def _led_by(leader: str) -> Element:
    record = Element("record")
    SubElement(record, "leader").text = leader
    return record


def _minimal(document: Document) -> Element:
    """A text that is too long for one field is no abstract."""
    parts = (document.id, document.title, document.text, str(document.metadata.get("language", "")))
    identifier, title, text, language = (_CONTROL.sub(" ", part).strip() for part in parts)
    fields = [Field("001", data=identifier)]
    if re.fullmatch("[a-z]{3}", language):
        fields.append(Field("041", subfields=[Subfield("a", language)]))
    elif match := re.fullmatch(r"([a-z]{2})([-_]\w+)?", language):
        subfields = [Subfield("a", match[1]), Subfield("2", "iso639-1")]
        fields.append(Field("041", Indicators(" ", "7"), subfields))
    # Every record has a title. Brackets show that the work does not bear it.
    fields.append(Field("245", Indicators("0", "0"), [Subfield("a", title or f"[{identifier}]")]))
    if 0 < len(text.encode()) <= _LONGEST_ABSTRACT:
        fields.append(Field("520", subfields=[Subfield("a", text)]))
    record = _led_by(marcxml.LEADER)
    record.extend(map(marcxml.element_of, fields))
    return record
