"""XML, read with no entity expanded and nothing fetched."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from lmtc_assist.formats import limits
from lmtc_assist.formats.files import File


def read_xml(file: File) -> Element:
    try:
        root: Element = ElementTree.fromstring(file.text(limits.MARKUP_BYTES).lstrip())
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise file.error(f"this is not valid XML: {cause}.", error.position[0]) from None
    except DefusedXmlException:
        raise file.error("it declares XML entities, which are not read.") from None
    level = [root]
    for _ in range(limits.NESTING):
        level = [child for node in level for child in node]
    if level:
        raise file.error(limits.TOO_DEEP)
    return root
