"""The text of a file that is one document."""

from collections.abc import Callable

from lmtc_assist.formats.documents.pdf import read_pdf
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File, clean


def read_prose(file: File, read: Callable[[File], tuple[str, str]]) -> tuple[str, str]:
    """The title, where the format has one, and the text."""
    title, text = read(file)
    text = clean(text).strip()
    if not text:
        raise file.error("it has no text.")
    if len(text) > limits.TEXT_CHARACTERS:
        raise file.error(limits.TOO_LONG)
    return clean(title), text


def read_plain(file: File) -> tuple[str, str]:
    if file.head().startswith(b"%PDF-"):
        return "", read_pdf(file)
    with file.open_text() as stream:
        text = stream.read(limits.TEXT_CHARACTERS + 1)
    if len(text) > limits.TEXT_CHARACTERS:
        raise file.error(limits.TOO_LONG)
    return "", text
