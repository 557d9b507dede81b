"""The records of an XML file, one at a time, so that its tree is never held whole."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers import expat

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

_CHUNK = 2**12
"""Small, so that few elements live long enough to set off a full garbage collection."""


def has_root(file: File, name: str) -> bool:
    """`name` is a pattern."""
    return re.search(rf"<(?:[\w.-]+:)?(?:{name})[\s>/]", file.start()) is not None


def words(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def read_records(
    file: File, tags: Collection[str], within: str = "", limit: int | None = None
) -> Iterator[Element]:
    """Each element with one of the tags, or directly `within` that tag, without namespaces.

    `limit` is the file's, in bytes. The default is a taxonomy's.
    """
    opened: list[Element] = []
    record: Element | None = None
    held = begun = 0
    for event, element, position in _events(file, limit or limits.TAXONOMY_BYTES):
        if record is not None and position - begun > limits.LINE_CHARACTERS:
            raise file.error(limits.LONG_RECORD)
        if event == "start":
            if element.tag[0] == "{":
                element.tag = element.tag.rpartition("}")[2]
            opened.append(element)
            if len(opened) > limits.NESTING:
                raise file.error(limits.TOO_DEEP)
            if record is None:
                is_record = element.tag in tags or (len(opened) > 1 and opened[-2].tag == within)
                record, held, begun = element if is_record else None, 0, position
            elif (held := held + 1) > limits.HELD_TAGS:
                raise file.error(limits.TOO_MANY)
            continue
        opened.pop()
        if element.text and len(element.text) > limits.XML_TEXT:
            raise file.error(f"an element holds more than {limits.XML_TEXT:,} characters.")
        if record is not None and element is record:
            yield element
            record = None
        if record is None and opened:
            del opened[-1][:]


def first_parents(file: File, tag: re.Pattern[str]) -> tuple[str, str]:
    """The parent and grandparent of the first element whose tag, with its namespace, fits."""
    opened = ["", ""]
    for event, element, _ in _events(file, limits.FILE_BYTES):
        if event == "end":
            opened.pop()
            element.clear()
        elif tag.fullmatch(element.tag):
            return opened[-1].rpartition("}")[2], opened[-2].rpartition("}")[2]
        elif len(opened) > limits.NESTING:
            raise file.error(limits.TOO_DEEP)
        else:
            opened.append(element.tag)
    return "", ""


def _events(file: File, limit: int) -> Iterator[tuple[str, Element, int]]:
    """Each with the number of characters read so far.

    These formats use no entities, so a second parser reads the prolog and refuses any.
    """
    parser: Any = XMLPullParser(("start", "end"))
    prolog = expat.ParserCreate()
    in_prolog, waiting, position = True, 0, 0

    def entity(name: str, *_: object) -> None:
        cause = f"it declares the XML entity {name!r}, and this format has none."
        raise file.error(cause, prolog.CurrentLineNumber)

    prolog.EntityDeclHandler = entity
    try:
        with file.open_text(limit) as stream:
            for number, chunk in enumerate(iter(partial(stream.read, _CHUNK), "")):
                text = chunk if number else chunk.lstrip()
                if in_prolog:
                    prolog.Parse(text)
                parser.feed(text)
                position += len(chunk)
                events = [(event, element, position) for event, element in parser.read_events()]
                in_prolog &= not events
                waiting = 0 if events else waiting + len(text)
                if waiting > limits.XML_TEXT:
                    raise file.error(f"an element holds more than {limits.XML_TEXT:,} characters.")
                yield from events
        parser.close()
        yield from ((event, element, position) for event, element in parser.read_events())
    except (ParseError, expat.ExpatError) as error:
        line = error.position[0] if isinstance(error, ParseError) else error.lineno
        raise file.error(f"this is not valid XML: {expat.ErrorString(error.code)}.", line) from None
