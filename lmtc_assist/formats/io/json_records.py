"""Objects from JSON Lines and JSON files."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File, clean

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

Record = dict[str, Any]

_SPACE = re.compile(r"\s*")
_LIST_GAP = re.compile(r"\s*,?\s*")
# NaN is how pandas and Python write a missing value. Unescaped tabs are let through.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


class RecordError(Exception):
    """What is wrong with one record. The reader adds the file and the line."""


class Shortened(str):
    """A text that lost characters when it was read. Offsets in its file count the `original`."""

    original: str


def read_json(file: File) -> Iterator[tuple[int, Record]]:
    """Each object with its line: one a line, several lines each, or in one list."""
    if _is_one_a_line(file):
        for number, line in enumerate(file.lines(), 1):
            yield from _objects(file, line, number)
    else:
        yield from _objects(file, file.text(limits.WHOLE_FILE_BYTES), 1)


def decode(text: str) -> Any:
    """The value of a JSON text, such as a cell holds."""
    try:
        return _cleaned(_DECODER.decode(text))
    except (ValueError, RecursionError) as error:
        raise RecordError("a cell that should hold JSON does not.") from error


def encode(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def write_lines(records: Iterable[Record], stream: BinaryIO) -> int:
    """Write one object a line, and return their number."""
    count = 0
    for record in records:
        stream.write(encode(record).encode() + b"\n")
        count += 1
    return count


def as_name(value: Any, key: str) -> str:
    """An id or a concept's name. A whole number will do; a fraction may have lost its zeros."""
    if isinstance(value, str):
        return value.strip()
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        raise RecordError(f"{key!r} holds the number {value}. Put codes in quotes.")
    raise RecordError(f"{key!r} must hold text.")


def _is_one_a_line(file: File) -> bool:
    if file.suffix not in (".jsonl", ".ndjson"):
        with file.open_text() as stream:  # Programs write a whole JSON file on one line.
            if len(stream.readline(limits.LINE_CHARACTERS)) == limits.LINE_CHARACTERS:
                return False
    lines = [line.strip() for line in islice((x for x in file.lines() if x.strip()), 2)]
    if not lines or lines[0].startswith("["):
        return False
    return all(line.startswith("{") for line in lines) or lines[0].endswith("}")


def _objects(file: File, text: str, line: int) -> Iterator[tuple[int, Record]]:
    def skip(pattern: re.Pattern[str], start: int) -> int:
        return match.end() if (match := pattern.match(text, start)) else start

    if len(text) > limits.JSON_VALUES and _count_values(text) > limits.JSON_VALUES:
        raise file.error(f"it holds more than {limits.JSON_VALUES:,} JSON values. Split it.", line)
    first_line, counted, position, end = line, 0, skip(_SPACE, 0), len(text.rstrip())
    if text.startswith("\ufeff"):  # Joined files keep their byte-order marks.
        position = skip(_SPACE, 1)
    if text.startswith("[", position) and text.endswith("]", 0, end):
        position, end = skip(_SPACE, position + 1), end - 1
    while position < end:
        line += text.count("\n", counted, position)
        counted = position
        try:
            value, position = _DECODER.raw_decode(text, position)
            if not isinstance(value, dict):
                raise RecordError("a record must be a JSON object, in braces.")
            record = _cleaned(value)
        except json.JSONDecodeError as error:
            place = first_line + text.count("\n", 0, min(error.pos, end))
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise file.error(f"this is not valid JSON: {cause}.", place) from None
        except RecursionError:
            raise file.error(limits.TOO_DEEP, line) from None
        except ValueError:
            raise file.error("a number has too many digits.", line) from None
        except RecordError as error:
            raise file.error(str(error), line) from None
        yield line, record
        position = skip(_LIST_GAP, position)


def _count_values(text: str) -> int:
    """At least their number: commas in texts count too, but are few beside the limits."""
    return text.count(",") + text.count("[") + text.count("{")


def _cleaned(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        if len(cleaned := clean(value)) == len(value):
            return cleaned
        shortened = Shortened(cleaned)
        shortened.original = value
        return shortened
    if depth > limits.NESTING:
        raise RecordError(limits.TOO_DEEP)
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {clean(key): _cleaned(item, depth + 1) for key, item in value.items()}
    return value
