"""MARC 21 records as XML elements, with no namespace."""

from xml.etree.ElementTree import Element, SubElement

from pymarc import Field, Indicators, Record, Subfield

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.json_records import RecordError

NAMESPACE = "http://www.loc.gov/MARC21/slim"
LEADER = "00000nam a22000007u 4500"
"""For a record that has none: a text in Unicode, catalogued at the minimal level."""


def field_elements(record: Element) -> list[Element]:
    return [child for child in record if child.tag in ("controlfield", "datafield")]


def decode(element: Element) -> Record:
    if len(element) > limits.RECORD_FIELDS:
        raise RecordError(limits.MANY_FIELDS)
    record = Record(fields=list(map(_field, field_elements(element))))
    leader = element.findtext("leader", "")
    is_valid = len(leader) == len(LEADER) and leader.isascii()
    record.leader = leader if is_valid else LEADER  # type: ignore[assignment]
    return record


def element_of(field: Field) -> Element:
    if field.control_field:
        element = Element("controlfield", {"tag": field.tag})
        element.text = field.data
        return element
    attributes = {"tag": field.tag, "ind1": field.indicator1, "ind2": field.indicator2}
    element = Element("datafield", attributes)
    for code, value in field.subfields:
        SubElement(element, "subfield", code=code).text = value
    return element


def _field(element: Element) -> Field:
    tag = element.get("tag", "")
    if not (len(tag) == 3 and tag.isascii() and tag.isalnum()):
        raise RecordError("one of its fields has no tag of three letters or digits.")
    field = Field(tag)
    # The element decides, since some systems have control fields of their own, such as FMT.
    field.control_field = element.tag == "controlfield"
    if field.control_field:
        field.data = element.text or ""
    else:
        field.indicators = Indicators(element.get("ind1") or " ", element.get("ind2") or " ")
        field.subfields = [
            Subfield(child.get("code", ""), "".join(child.itertext()))
            for child in element.iterfind("subfield")
        ]
    return field
