"""The text layer of a PDF."""

import io
import logging
from collections.abc import Iterator
from typing import Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # Its warnings may quote the file.


def read_pdf(file: File) -> str:
    import pypdf

    texts, length = [], 0
    with file.parsing("PDF"):
        try:
            data = file.read(limits.WHOLE_FILE_BYTES)
            # A file that only forbids printing or copying opens with the empty password.
            pages = pypdf.PdfReader(io.BytesIO(data)).pages
            _check_drawings(file, pages, len(data))
            for page in pages:
                texts.append(page.extract_text().strip())
                length += len(texts[-1])
                if length > limits.TEXT_CHARACTERS:
                    raise file.error(limits.TOO_LONG)
        except pypdf.errors.LimitReachedError:
            raise file.error("a part of the PDF is too large or nested too deeply.") from None
        except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError):
            raise file.error("the PDF is encrypted. Save a copy with no password.") from None
    if not length:
        raise file.error("the PDF has no text: it may be a scan. Run text recognition (OCR) on it.")
    return "\n\n".join(filter(None, texts))


def _check_drawings(file: File, pages: Any, packed: int) -> None:
    """Measure every page before any is read: unpacking is a hundred times faster."""
    total = 0
    seen: set[int] = set()
    for page in pages:
        contents = page.get_contents()
        size = 0 if contents is None else len(contents.get_data())
        for form in _forms(page, seen):
            if size <= limits.PDF_PAGE_BYTES:
                size += len(form.get_data())
        if size > limits.PDF_PAGE_BYTES:
            most = limits.PDF_PAGE_BYTES // limits.MB
            raise file.error(f"a page takes more than {most} MB to draw. Print it to a new PDF.")
        total += size
        file.check_size(total, limits.WHOLE_FILE_BYTES)
        file.check_expansion(total, packed)


def _forms(drawing: Any, seen: set[int]) -> Iterator[Any]:
    """The drawings that a page or a form may place in itself, once each."""
    for reference in _dictionary(_dictionary(drawing, "/Resources"), "/XObject").values():
        form = reference.get_object()
        if hasattr(form, "get_data") and form.get("/Subtype") == "/Form" and id(form) not in seen:
            seen.add(id(form))
            yield form
            yield from _forms(form, seen)


def _dictionary(parent: Any, key: str) -> Any:
    found = parent[key] if key in parent else None  # noqa: SIM401  `get` follows no reference.
    return found if isinstance(found, dict) else {}
