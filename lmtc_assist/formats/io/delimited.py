"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import Row, unescape_csv
from lmtc_assist.formats.io.files import File, clean

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))

_DIGITS = re.compile(r"\d+")
_ID = re.compile(r"[\w./:-]{1,64}")
_QUOTED = re.compile(r'^"([^"]*)"$')
_UNCLOSED = "a quotation mark is not closed, or is not doubled inside a quoted cell."


def read_delimited(file: File, delimiter: str, most_lines: int | None = None) -> Iterator[Row]:
    first, length = 0, 0  # Of the row that is being read.
    held: list[str] = []

    def lines() -> Iterator[str]:
        nonlocal first, length
        blank = f"{delimiter} \n"
        for last, text in enumerate(islice(file.lines(), most_lines), 1):
            if not length:
                if not text.lstrip(blank):  # A spreadsheet may save a million of these.
                    continue
                first = last
            if last - first > limits.ROW_LINES:
                cause = f"a quotation mark is not closed within {limits.ROW_LINES:,} lines."
                raise file.error(cause, first)
            if len(text) > limits.TEXT_CHARACTERS + limits.MB:
                raise file.error(limits.TOO_LONG, last)
            if (length := length + len(text)) > limits.LINE_CHARACTERS:
                cause = f"the row is longer than {limits.LINE_CHARACTERS:,} characters."
                raise file.error(f"{cause} A quotation mark may not be closed.", first)
            held.append(clean(text))
            yield held[-1]

    reader, width = _reader(lines(), delimiter), 0
    while True:
        length = 0
        held.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        for line, row in _rows(file, first, held, cells, delimiter, width):
            width = max(width, len(row))
            # One cell over the limit is enough to refuse a row, and millions would take minutes.
            yield line, [unescape_csv(cell) for cell in row[: limits.COLUMNS + 1]]


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)


def _rows(
    file: File, first: int, lines: list[str], cells: list[str] | None, delimiter: str, width: int
) -> list[Row]:
    """The row that these lines were parsed as, unless a stray quotation mark has joined several.

    `cells` is None if their quoting is invalid. `width` is that of the rows above.
    """
    if len(lines) == 1 and cells is not None and (delimiter != "\t" or len(cells) >= width):
        return [(first, cells)]
    apart = [(n, _apart(line, delimiter)) for n, line in enumerate(lines, first) if line.strip()]
    are_full = width > 1 and all(len(row) == width for _, row in apart)
    if delimiter == "\t":  # Most TSV files know no quoting.
        if len(lines) == 1:
            plain = lines[0].rstrip("\n").split("\t")
            return [(first, plain if cells is None or len(plain) == width else cells)]
        if are_full:
            file.note("quote", f"line {first}")
            return apart
    if cells is None:
        raise file.error(_UNCLOSED, first)
    if width > 1 and len(apart) > 1:
        opening = lines[0].partition(delimiter)[0]
        like = [row for _, row in apart[1:] if len(row) > 1 and _are_like_ids(opening, row[0])]
        if len(like) == len(apart) - 1 and all(len(row) >= width for _, row in apart):
            cause = (
                f"a quotation mark takes in the rows down to line {apart[-1][0]}. Remove it, or "
                "if they are one cell, put quotes around the first cell of the row too."
            )
            raise file.error(cause, first)
        is_prose = any(f"{delimiter} " in line for line in lines)
        if like or (are_full and not is_prose):
            file.note("quoted_rows", f"lines {first} to {apart[-1][0]}")
    return [(first, cells)]


def _apart(line: str, delimiter: str) -> list[str]:
    """The cells of a line that is taken for a whole row."""
    try:
        return next(_reader([line], delimiter))
    except csv.Error:
        return [_QUOTED.sub(r"\1", cell) for cell in line.rstrip("\n").split(delimiter)]


def _are_like_ids(one: str, other: str) -> bool:
    """As n1 and n20 are."""
    if not (_ID.fullmatch(one) and _ID.fullmatch(other)) or one == other:
        return False
    return _DIGITS.sub("0", one) == _DIGITS.sub("0", other)
