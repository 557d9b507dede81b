"""The text of a Word file."""

from typing import Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.office import open_package

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MARKS = {f"{_WORD}tab": "\t", f"{_WORD}br": "\n", f"{_WORD}cr": "\n", f"{_WORD}noBreakHyphen": "-"}
_NOT_TEXT = {_FALLBACK, f"{_WORD}del", f"{_WORD}moveFrom", f"{_WORD}pPr"}


def read_word(file: File) -> str:
    """The body, with tables, text boxes and tracked insertions."""
    import docx

    with file.parsing("Word"):
        package = open_package(file, limits.WHOLE_FILE_BYTES, limits.MARKUP_BYTES)
        return _word_text(docx.Document(package).element.body)


def _word_text(node: Any) -> str:
    if node.tag == f"{_WORD}t":
        return node.text or ""
    if node.tag in _NOT_TEXT:
        return ""
    parts = [_word_text(child) for child in node]
    if node.tag == f"{_WORD}tr":
        return "\t".join(part.strip() for part in parts if part) + "\n"
    return _MARKS.get(node.tag, "") + "".join(parts) + ("\n" if node.tag == f"{_WORD}p" else "")
