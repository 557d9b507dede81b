"""XML, checked before a tree is built of it."""

from xml.etree import ElementTree
from xml.parsers import expat

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

_LONGEST_ENTITY = 500
_ENTITY_GROWTH = 5


def read_xml(file: File) -> ElementTree.Element:
    text = file.text(limits.MARKUP_BYTES).lstrip()
    if text.count("<") > limits.HELD_TAGS:
        raise file.error(limits.TOO_MANY)
    check_xml(file, text)
    with file.parsing("XML"):
        return ElementTree.fromstring(text)


def check_xml(file: File, text: str) -> None:
    """Refuse deep nesting, and any entity but the kind that abbreviates a namespace."""
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    depth = run = 0
    room = _ENTITY_GROWTH * len(text) + limits.MB

    def spend(characters: int) -> None:
        nonlocal room
        if (room := room - characters) < 0:
            cause = f"its entities make it more than {_ENTITY_GROWTH} times as long."
            raise file.error(cause, parser.CurrentLineNumber)

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter or value.count("&") > 1 or len(value) > _LONGEST_ENTITY:
            cause = f"the XML entity {name!r} is external or more than an abbreviation."
            raise file.error(cause, parser.CurrentLineNumber)

    def skipped(name: str, _is_parameter: bool) -> None:
        cause = f"the XML entity {name!r} is declared in another file, which is never fetched."
        raise file.error(cause, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, run
        depth, run = depth + 1, 0
        if attributes:
            spend(sum(map(len, attributes.values())))
        if depth > limits.NESTING:
            raise file.error(limits.TOO_DEEP, parser.CurrentLineNumber)

    def end(tag: str) -> None:
        nonlocal depth, run
        depth, run = depth - 1, 0

    def characters(data: str) -> None:
        nonlocal run
        spend(len(data))
        if (run := run + len(data)) > limits.XML_TEXT:
            cause = f"an element holds more than {limits.XML_TEXT:,} characters."
            raise file.error(cause, parser.CurrentLineNumber)

    parser.EntityDeclHandler = entity
    parser.SkippedEntityHandler = skipped
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = characters
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"this is not valid XML: {expat.ErrorString(error.code)}."
        raise file.error(cause, error.lineno) from None
