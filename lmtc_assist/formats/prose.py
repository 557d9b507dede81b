"""The text of a file that is one document."""

import io
import logging
import re
from collections.abc import Callable
from html.parser import HTMLParser

from lmtc_assist.formats import limits
from lmtc_assist.formats.files import File, clean
from lmtc_assist.formats.office import read_word

_SILENCE = logging.NullHandler()  # pypdf's warnings may quote the file.
_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|div|figcaption|footer|h[1-6r]|header|li"
    "|main|nav|[ou]l|option|p|pre|section|table|tr"
)


def read_prose(file: File) -> tuple[str, str]:
    """The title, where the format has one, and the text."""
    title, text = _READERS[file.suffix](file)
    text = clean(text).strip()
    if not text:
        raise file.error("it has no text.")
    return clean(title), text


def _plain(file: File) -> tuple[str, str]:
    if file.head().startswith(b"%PDF-"):
        return _pdf(file)
    with file.open_text() as stream:
        text = stream.read(limits.TEXT_CHARACTERS + 1)
    if len(text) > limits.TEXT_CHARACTERS:
        raise file.error(limits.TOO_LONG)
    return "", text


def _pdf(file: File) -> tuple[str, str]:
    import pypdf

    logging.getLogger("pypdf").addHandler(_SILENCE)
    pages, length = [], 0
    with file.parsing("PDF"):
        try:
            # A file that only forbids printing or copying opens with the empty password.
            for page in pypdf.PdfReader(io.BytesIO(file.read(limits.WHOLE_FILE_BYTES))).pages:
                drawing = page.get_contents()
                if drawing is not None and len(drawing.get_data()) > limits.PDF_PAGE_BYTES:
                    raise file.error(f"a page takes over {limits.PDF_PAGE_BYTES:,} bytes to draw.")
                pages.append(page.extract_text().strip())
                length += len(pages[-1])
                if length > limits.TEXT_CHARACTERS:
                    raise file.error(limits.TOO_LONG)
        except pypdf.errors.LimitReachedError:
            raise file.error("a part of the PDF is too large or nested too deeply.") from None
        except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError):
            raise file.error("the PDF is encrypted. Save a copy with no password.") from None
    if not length:
        raise file.error("the PDF has no text: it may be a scan. Run text recognition (OCR) on it.")
    return "", "\n\n".join(filter(None, pages))


class _Page(HTMLParser):
    """Collects what a browser would show. It builds no tree, so depth costs nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.title: list[str] = []
        self.body: list[str] = []
        self._inside = ""
        self._keeps_lines = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if not self._inside and tag in ("script", "style", "svg", "template", "title"):
            self._inside = tag
        self._keeps_lines |= tag == "pre"
        self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._inside:
            self._inside = ""
        self._keeps_lines &= tag != "pre"
        self._part(tag)

    def handle_data(self, data: str) -> None:
        if self._inside == "title":
            self.title.append(data)
        elif not self._inside:
            self.body.append(data if self._keeps_lines else data.replace("\n", " "))

    def _part(self, tag: str) -> None:
        self.body.append("\n" if _BLOCKS.fullmatch(tag) else " " if tag in ("td", "th") else "")


def _html(file: File) -> tuple[str, str]:
    page = _Page()
    with file.parsing("HTML"):
        page.feed(file.text(limits.MARKUP_BYTES))
        page.close()
    lines = (" ".join(line.split()) for line in "".join(page.body).split("\n"))
    return " ".join("".join(page.title).split()), "\n".join(filter(None, lines))


_READERS: dict[str, Callable[[File], tuple[str, str]]] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), _plain),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    ".pdf": _pdf,
    ".docx": lambda file: ("", read_word(file)),
}
PROSE_SUFFIXES = tuple(_READERS)
