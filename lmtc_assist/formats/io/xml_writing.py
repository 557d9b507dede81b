"""XML elements as UTF-8 that any parser reads back."""

import re
from xml.etree.ElementTree import Element, tostring

_UNFIT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def serialized(element: Element) -> bytes:
    """A control character that XML cannot hold becomes a space."""
    text = _UNFIT.sub(" ", tostring(element, "unicode"))
    return text.replace("\r", "&#13;").encode()  # A parser would make a line feed of it.
