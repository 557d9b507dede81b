"""XML, checked before a tree is built of it."""

from xml.etree import ElementTree
from xml.parsers import expat

from lmtc_assist.formats import limits
from lmtc_assist.formats.files import File

_LONGEST_ENTITY = 500


def read_xml(file: File) -> ElementTree.Element:
    text = file.text(limits.MARKUP_BYTES).lstrip()
    check_xml(file, text)
    with file.parsing("XML"):
        return ElementTree.fromstring(text)


def check_xml(file: File, text: str) -> None:
    """Refuse deep nesting, and any entity but the kind that abbreviates a namespace."""
    parser = expat.ParserCreate(namespace_separator=" ")
    depth = 0

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter or value.count("&") > 1 or len(value) > _LONGEST_ENTITY:
            cause = f"the XML entity {name!r} is external or more than an abbreviation."
            raise file.error(cause, parser.CurrentLineNumber)

    def start(tag: str, attributes: object) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            raise file.error(limits.TOO_DEEP, parser.CurrentLineNumber)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1

    parser.EntityDeclHandler = entity
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"this is not valid XML: {expat.ErrorString(error.code)}."
        raise file.error(cause, error.lineno) from None
