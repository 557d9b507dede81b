"""How text is kept as text in a spreadsheet's cells. Writers escape; readers undo it."""

import re

Row = tuple[int, list[str]]
"""The line on which a row begins, and its cells."""

CONTINUED = " (continued)"
"""Ends the heading of a column that holds the rest of a text too long for one Excel cell."""
JSON_CELLS = " (JSON)"
"""Ends the heading of a column of metadata that is not plain text."""
NAMES = " (names)"
"""Ends the heading of a column that names the concepts of another, for people to read."""
MARKED_WORDS = "marks (words)"
"""The heading of the column that quotes the words marked for each label, for people to read."""
HOLD = "hold_comment"
"""The heading, or the JSON key, for the comment with which a document was put on hold."""

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # A common way to keep leading zeros.
_UNFIT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_EXCEL_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class Converted(str):
    """A cell that Excel holds as a fraction or a date: 250.10 and 250.1 are the same to it."""


class WholeNumber(str):
    """A cell that Excel holds as a whole number: 250 may have been typed as 0250 or 250.00."""


class MergedDown(str):
    """The text of a merged cell, in a row below its first."""


class MergedAcross(str):
    """An empty cell that is merged with the one to its left."""


def escape_csv(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_csv(cell: str) -> str:
    if match := _TEXT_FORMULA.fullmatch(cell):
        return match[1]
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def escape_excel(cell: str) -> str:
    return _UNFIT_FOR_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", cell)


def unescape_excel(cell: str) -> str:
    return _EXCEL_ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)
