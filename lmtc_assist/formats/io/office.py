"""What Word and Excel files share: the zip of XML parts that each is, and its limits."""

import io
import re
from typing import IO

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.archives import open_zip
from lmtc_assist.formats.io.files import File

OLD_FORMATS = {
    **dict.fromkeys((".doc", ".odt", ".rtf"), "Open it in Word and save it as .docx."),
    **dict.fromkeys((".xls", ".ods"), "Open it in Excel and save it as .xlsx."),
}

_PARSED_PART = re.compile("worksheets/|sharedStrings|styles|workbook|word/")
_ROUGH_DEPTH = 10_000  # Room for miscounts at comments and at the ends of chunks.


def refuse_old_format(file: File) -> None:
    if advice := OLD_FORMATS.get(file.suffix):
        raise file.error(f"{file.suffix} files are not read. {advice}")


def open_package(file: File, total_limit: int, part_limit: int) -> io.BytesIO:
    """The zip that an Office file is, once its parts are known to fit."""
    data = file.read(limits.WHOLE_FILE_BYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise file.error(
            "it has a password, or is in an old Office format. "
            f"Save it again as {file.suffix}, with no password."
        )
    package = io.BytesIO(data)
    archive = open_zip(file, package)
    parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    file.check_size(unpacked, total_limit)
    file.check_expansion(unpacked, len(data))
    for part in parts:
        if part.filename.endswith(".xml"):
            # Sheets are streamed; the strings that they share are not.
            is_sheet = "worksheets/" in part.filename
            limit = part_limit if is_sheet else min(part_limit, limits.SHARED_STRINGS_BYTES)
            file.check_size(part.file_size, limit)
            if _PARSED_PART.search(part.filename):
                with archive.open(part) as stream:
                    _check_tree(file, stream)
    return package


def _check_tree(file: File, stream: IO[bytes]) -> None:
    """Count tags before a parser builds a tree of them. It lets go of each row and string."""
    depth = tags = size = 0
    while chunk := stream.read(limits.MB):
        opened = chunk.count(b"<")
        depth += opened - 2 * chunk.count(b"</") - chunk.count(b"/>")
        lets_go = b"row>" in chunk or b"si>" in chunk or b"<row " in chunk
        tags, size = (0, 0) if lets_go else (tags + opened, size + len(chunk))
        if depth > _ROUGH_DEPTH:
            raise file.error(limits.TOO_DEEP)
        if tags > limits.HELD_TAGS:
            raise file.error(limits.TOO_MANY)
        file.check_size(size, limits.MARKUP_BYTES)
