"""The rows of a CSV or TSV file."""

import csv
from collections.abc import Iterator
from itertools import islice

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.cells import Row, unescape_csv
from lmtc_assist.formats.io.files import File, clean

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


def read_delimited(file: File, delimiter: str, most_lines: int | None = None) -> Iterator[Row]:
    text, first, last, length = "", 0, 0, 0  # Of the row that is being read.

    def lines() -> Iterator[str]:
        nonlocal text, first, last, length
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
            yield clean(text)

    reader = csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        length = 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if delimiter != "\t" or last != first:
                cause = "a quotation mark is not closed, or is not doubled inside a quoted cell."
                raise file.error(cause, first) from None
            cells = clean(text).rstrip("\n").split("\t")  # Most TSV files know no quoting.
        # One cell over the limit is enough to refuse a row, and millions would take minutes.
        yield first, [unescape_csv(cell) for cell in cells[: limits.COLUMNS + 1]]
