"""The format that a file's name stands for."""

import gzip
import lzma
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.formats.registry import EXPORTS

COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}

_EXTENSIONS = {name: format.suffixes for name, format in EXPORTS.items()} | {"backup": (".zip",)}
_IMPLIED = {
    extension: name
    for name, format in EXPORTS.items()
    for extension in format.suffixes
    if not format.for_annif and extension != ".json"  # That promises one value, not one a line.
}
_ZIPPED = (*(name for name, format in EXPORTS.items() if format.is_compressed), "backup")
_MEANINGFUL = {
    *(extension for own in _EXTENSIONS.values() for extension in own),
    *(".7z", ".bz2", ".db", ".doc", ".docx", ".htm", ".html", ".ods", ".parquet", ".pdf"),
    *(".rdf", ".sqlite", ".tar", ".tgz", ".ttl", ".xls", ".xlsm", ".xml", ".zst"),
}
"""Extensions that promise a format. One such as .txt or .bak may go with any that is stated."""


def format_for(path: Path, stated: str | None, choices: Sequence[str]) -> str:
    """The format stated, or else the name's. A name with no extension gets the first choice."""
    compressed = path.suffix.lower() in COMPRESSORS
    extension = Path(path.stem if compressed else path).suffix.lower()
    format = stated or (_IMPLIED.get(extension) if extension else choices[0])
    if format is None or format not in choices:
        named = ", ".join(_EXTENSIONS[c][0] for c in choices if c in _IMPLIED.values())
        other = f", or state the format: {', '.join(choices)}" if len(choices) > 1 else ""
        raise UserError(f"{extension} names no format of this export. Use {named}{other}.")
    if compressed and format in _ZIPPED:
        raise UserError(f"The {format} format is compressed already. Leave {path.suffix} out.")
    if extension in _MEANINGFUL and extension not in _EXTENSIONS[format]:
        fitting = [choice for choice in choices if extension in _EXTENSIONS[choice]]
        other = f", or choose {' or '.join(fitting)}" if fitting else ""
        raise UserError(
            f"{path.name} would hold the {format} format, which {extension} does not stand for. "
            f"End the name in {_EXTENSIONS[format][0]}{other}."
        )
    return format
