"""Measure every page of a PDF before any is read: unpacking is far faster than reading."""

import re
from collections import Counter
from typing import Any

from lmtc_assist.formats.documents.pdf_annotations import dictionary, entry, listed
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

_PLACED = re.compile(rb"(/[^\s/<>\[\]()%]*+)(?:\s|%[^\r\n/]*+)++Do\b")
_ESCAPE = re.compile(rb"#([0-9A-Fa-f]{2})")
_FONT_PARTS = (
    *("/DescendantFonts", "/FontDescriptor", "/Encoding", "/ToUnicode", "/CIDToGIDMap"),
    *("/FontFile", "/FontFile2", "/FontFile3"),
)


def check_sizes(file: File, pages: Any, packed: int) -> None:
    total = 0
    forms: dict[int, int] = {}
    fonts: set[int] = set()

    def spend(size: int) -> None:
        nonlocal total
        total += size
        file.check_size(total, limits.WHOLE_FILE_BYTES)
        file.check_expansion(total, packed)

    def measure_font(part: Any) -> None:
        if isinstance(part, dict) and id(part) not in fonts:
            fonts.add(id(part))
            spend(len(part.get_data()) if hasattr(part, "get_data") else 0)
            for key in _FONT_PARTS:
                for inner in listed(part, key):
                    measure_font(inner)

    def drawing_size(data: bytes, resources: Any) -> int:
        """A form counts each time that it is placed, as it is read each time."""
        for key in (named := dictionary(resources, "/Font")):
            measure_font(entry(named, key))
        size, objects = len(data), dictionary(resources, "/XObject")
        placed = _PLACED.findall(data) if size <= limits.PDF_PAGE_BYTES else []
        for written, times in Counter(placed).items():
            name = _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), written)
            form = entry(objects, name.decode(errors="replace"))
            if hasattr(form, "get_data") and entry(form, "/Subtype") == "/Form":
                if id(form) not in forms:
                    forms[id(form)] = 0  # It may place itself.
                    own = {**resources, **dictionary(form, "/Resources")}
                    forms[id(form)] = drawing_size(form.get_data(), own)
                size += times * forms[id(form)]
            if size > limits.PDF_PAGE_BYTES:
                break
        return size

    for page in pages:
        contents = page.get_contents()
        data = b"" if contents is None else contents.get_data()
        size = drawing_size(data, dictionary(page, "/Resources"))
        if size > limits.PDF_PAGE_BYTES:
            most = limits.PDF_PAGE_BYTES // limits.MB
            raise file.error(f"a page takes more than {most} MB to draw. Print it to a new PDF.")
        if len(listed(page, "/Annots")) > limits.PDF_ANNOTATIONS:
            cause = f"a page has more than {limits.PDF_ANNOTATIONS:,} fields, links and comments."
            raise file.error(f"{cause} Print it to a new PDF.")
        spend(size)
