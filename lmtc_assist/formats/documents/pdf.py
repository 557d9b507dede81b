"""The text of a PDF, as its pages show it.

PDFium reads the text and where it stands. It has no limits of its own, so pypdf measures the file
first, and reads the form fields and the other annotations.
"""

import io
import logging
import threading
from contextlib import closing
from itertools import islice
from typing import Any

from lmtc_assist.formats.documents.pdf_annotations import (
    has_patterns,
    hidden_layers,
    read_annotations,
    unread,
)
from lmtc_assist.formats.documents.pdf_sizes import check_sizes
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # Its warnings may quote the file.

_PDFIUM = threading.Lock()  # It must not run in two threads, even on different files.


def read_pdf(file: File) -> str:
    import pypdf

    with file.parsing("PDF"):
        try:
            data = file.read(limits.WHOLE_FILE_BYTES)
            # A file that only forbids printing or copying opens with the empty password.
            reader = pypdf.PdfReader(io.BytesIO(data))
            check_sizes(file, reader.pages, len(data))
            text, left_out = _read_pages(file, data, reader)
            left_out |= {kind: [] for kind in unread(reader)}
        except pypdf.errors.LimitReachedError:
            raise file.error("a part of the PDF is too large or nested too deeply.") from None
        except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError):
            raise file.error("the PDF is encrypted. Save a copy with no password.") from None
    if not text:
        raise file.error("the PDF has no text: it may be a scan. Run text recognition (OCR) on it.")
    for kind, pages in left_out.items():
        file.note(kind, _page_numbers(pages))
    return text


def _read_pages(file: File, data: bytes, reader: Any) -> tuple[str, dict[str, list[int]]]:
    """The text, and the pages for each kind of finding."""
    import pypdfium2

    from lmtc_assist.formats.documents.pdf_pages import read_page

    texts, length, layers = [], 0, hidden_layers(reader)
    left_out: dict[str, list[int]] = {}
    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        for index, measured in enumerate(reader.pages):
            with closing(document[index]) as page, closing(_text_page(file, page)) as characters:
                if characters.count_chars() > limits.TEXT_CHARACTERS:
                    raise file.error(limits.TOO_LONG)
                on_top, patterned = read_annotations(measured), has_patterns(measured)
                text, kinds = read_page(page, characters, on_top, layers, patterned)
            if (length := length + len(text)) > limits.TEXT_CHARACTERS:
                raise file.error(limits.TOO_LONG)
            texts.append(text)
            for kind in sorted(kinds):
                left_out.setdefault(kind, []).append(index + 1)
    return "\n\n".join(filter(None, texts)), left_out


def _text_page(file: File, page: Any) -> Any:
    from pypdfium2 import raw

    pieces = page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=limits.NESTING)
    if next(islice(pieces, limits.PDF_PAGE_TEXTS, None), None) is not None:
        cause = f"a page has more than {limits.PDF_PAGE_TEXTS:,} pieces of text."
        raise file.error(f"{cause} Save the file as plain text.")
    return page.get_textpage()


def _page_numbers(pages: list[int], most: int = 10) -> str:
    listed = ", ".join(map(str, pages[:most]))
    more = f" and {len(pages) - most:,} more" * (len(pages) > most)
    return f"page{'s' * (len(pages) > 1)} {listed}{more}" if pages else ""
