"""Documents from RIS, which reference managers and literature databases export."""

import re
from collections.abc import Iterator

from rispy import TAG_KEY_MAPPING, RisParser

from lmtc_assist.documents import Document
from lmtc_assist.formats.documents.catalogue.records import catalogued, keywords, usable
from lmtc_assist.formats.documents.marks import no_note
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*TY  - ")
_TAG = re.compile(r"([A-Z][A-Z0-9])(\s+)-(?:\s|$)")
_ENDS = ("TY", "ER")
_TITLES = ("TI", "T1", "CT", "BT")
_ABSTRACTS = ("AB", "N2")


def is_ris(file: File) -> bool:
    return file.suffix == ".ris" or bool(_START.match(file.head().replace(b"\0", b"")))


def read_ris(file: File) -> Iterator[Document]:
    documents = (_document(line, lines) for line, lines in _references(file))
    return usable(documents, file.name, file.report or no_note)


def _references(file: File) -> Iterator[tuple[int, list[str]]]:
    """The lines of each. rispy would hold them all, and drop one with no end in silence."""
    lines: list[str] = []
    first = size = 0
    gap = ""
    for number, text in enumerate(file.lines(), 1):
        text = text.lstrip("\ufeff").strip()  # Joined files keep their byte-order marks.
        match = _TAG.match("ER -" if text == "ER" else text)
        # A line of an abstract may begin "UK - ", so a tag has the spacing of its record's first.
        tag = match[1] if match and (match[1] in _ENDS or match[2] in (gap, "  ")) else ""
        if match and tag == "TY":
            if lines:
                raise file.error("this reference has no line 'ER  -' at its end.", first)
            first, size, gap = number, 0, match[2]
        elif not lines:
            if tag:
                raise file.error("this reference does not begin with a line 'TY  -'.", number)
            continue  # Databases put their name, or a running number, between references.
        if (size := size + len(text)) > limits.LINE_CHARACTERS or len(lines) > limits.ROW_LINES:
            raise file.error(limits.LONG_RECORD, first)
        if text and not tag and len(lines) == 1:
            raise file.error("this line does not begin with a tag, such as 'TI  -'.", number)
        if text:
            lines.append(f"{tag}  - {text[match.end() :]}" if match and tag else f" {text}")
        if tag == "ER":
            yield first, lines
            lines = []
    if lines:
        raise file.error(
            "this reference has no line 'ER  -' at its end, so it is cut short.", first
        )
    if not first:
        raise file.error("it holds no reference that begins with a line 'TY  -'.")


def _document(line: int, lines: list[str]) -> Document:
    tags = {text[:2] for text in lines if text[0] != " "}
    # With every tag a list, a repeated one loses no value, and a continued line is one more.
    parser = RisParser(
        mapping={tag: tag for tag in tags}, list_tags=tags - {"TY"}, delimiter_tags_mapping={}
    )
    (values,) = parser.parse_lines(iter(lines))
    values["TY"] = [values["TY"]] if isinstance(values["TY"], str) else values["TY"]

    def take(*names: str) -> str:
        tag = next((name for name in names if any(values.get(name, ()))), "")
        return " ".join(values.pop(tag, ()))

    identifier, title, abstract = take("ID", "AN"), take(*_TITLES), take(*_ABSTRACTS)
    headings = list(keywords(values.pop("KW", ())))
    others = {TAG_KEY_MAPPING.get(tag, tag): own for tag, own in values.items()}
    return catalogued(identifier, title, [abstract], headings, others, line)
