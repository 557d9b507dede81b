"""The text that one page of a PDF shows, with each form field's value beside its caption."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pypdfium2 import raw

from lmtc_assist.formats.documents.pdf_annotations import Annotations, Box
from lmtc_assist.formats.documents.symbols import UNKNOWN, as_drawn, is_private
from lmtc_assist.formats.io import limits

_LINE_END_HYPHENS = (0x02, 0xFFFE)  # PDFium's marks, which take the line break's place too.
_NEARLY_WHITE = 250
_THICKEST_LINE = 3.0
_STRIKE_BAND = 0.17
"""How far from the middle of its height a line strikes a character out, as a share of it."""
_SCAN_AREA, _SCAN_CHARACTERS = 0.25, 100
"""A picture that takes this share of the page, with fewer characters on it, may be a scan."""
_NAME_BYTES = 512


@dataclass
class _Drawings:
    """Where a page has something other than text."""

    has_patterns: bool
    """PDFium gives a gradient's colour as white, so white then hides nothing."""
    areas: list[Box] = field(default_factory=list)
    lines: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)


def read_page(
    page: Any, text_page: Any, annotations: Annotations, hidden_layers: set[str], has_patterns: bool
) -> tuple[str, set[str]]:
    """The text, and the kinds of finding for what was left out."""
    drawings, page_box = _drawings(page, has_patterns), page.get_bbox()
    characters, boxes, hidden = _characters(text_page.raw, page_box, drawings, hidden_layers)
    inked = np.array([bool(character.strip()) for character in characters], dtype=bool)
    struck = _struck(boxes, inked & ~hidden, drawings.lines, annotations.struck)
    for index in np.flatnonzero((hidden | struck) & inked):
        characters[index] = ""
    shown = np.flatnonzero(inked & ~hidden & ~struck)
    text = _with_fields(characters, shown, boxes[shown], annotations.texts)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = "\n".join(filter(None, (" ".join(line.split()) for line in re.split("[\r\n]", text))))
    is_scan = any(
        _area(box) >= _SCAN_AREA * _area(page_box) and _within(boxes, box).sum() < _SCAN_CHARACTERS
        for box in drawings.pictures[: limits.PDF_ANNOTATIONS]
    )
    found = {
        "hidden": (hidden & inked).any(),
        "struck": struck.any(),
        "symbols": UNKNOWN in text,
        "scanned": is_scan or (drawings.areas and not inked.any()),
    }
    return text, annotations.left_out | {kind for kind in found if found[kind]}


def _drawings(page: Any, has_patterns: bool) -> _Drawings:
    found, box = _Drawings(has_patterns), (0.0, 0.0, 0.0, 0.0)
    counted: set[str] = set()
    for drawn in page.get_objects():
        if not drawn.level:  # What a form holds has bounds in the form's own space.
            box, counted = drawn.get_bounds(), set()
        if drawn.type in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM):
            continue
        kinds = {"areas", "pictures"} if drawn.type == raw.FPDF_PAGEOBJ_IMAGE else {"areas"}
        if drawn.type == raw.FPDF_PAGEOBJ_PATH:
            if box[3] - box[1] <= _THICKEST_LINE:
                kinds = {"lines"}
            elif not has_patterns and _is_blank(drawn.raw):
                continue
        for kind in kinds - counted:
            getattr(found, kind).append(box)
        counted |= kinds
    return found


def _characters(
    text_page: Any, page_box: Box, drawings: _Drawings, hidden_layers: set[str]
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Each character, its box (count, 4), and whether it is hidden (count,)."""
    count = max(0, raw.FPDFText_CountChars(text_page))
    characters, boxes, hidden = [], np.zeros((count, 4), np.float32), np.zeros(count, bool)
    areas = np.array(drawings.areas, np.float32).reshape(-1, 4)
    rectangle, last, is_blank, is_off = raw.FS_RECTF(), 0, False, False
    for index in range(count):
        characters.append(character := _character(text_page, index))
        if character.isspace() or not (drawn := raw.FPDFText_GetTextObject(text_page, index)):
            continue
        raw.FPDFText_GetLooseCharBox(text_page, index, rectangle)
        boxes[index] = box = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
        if (address := ctypes.addressof(drawn.contents)) != last:
            last, mode = address, raw.FPDFTextObj_GetTextRenderMode(drawn)
            is_blank = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (
                mode == raw.FPDF_TEXTRENDERMODE_FILL
                and not drawings.has_patterns
                and _is_blank(drawn)
            )
            # White text shows on a colour, and a scan's recognised text lies unseen on its picture.
            if is_blank and (len(areas) > limits.PDF_LINES or _overlap(areas.T, box).any()):
                is_blank = False
            # A line that only runs over the edge is read whole.
            is_off = not _overlap(box, page_box) and not _reaches(drawn, page_box)
            is_off = is_off or bool(hidden_layers and hidden_layers & _layers(drawn))
        hidden[index] = is_blank or is_off
    return characters, boxes, hidden


def _character(text_page: Any, index: int) -> str:
    code = raw.FPDFText_GetUnicode(text_page, index)
    if code in _LINE_END_HYPHENS and raw.FPDFText_IsHyphen(text_page, index):
        return "-\n"  # Analysis mends the word, and knows that the hyphen may belong to it.
    character = chr(code) if code <= 0x10FFFF else UNKNOWN
    if is_private(character):
        font = ctypes.create_string_buffer(_NAME_BYTES)
        raw.FPDFText_GetFontInfo(text_page, index, font, _NAME_BYTES, None)
        return as_drawn(character, font.value.decode(errors="replace"))
    if code < 0x20 and (
        not character.isspace() or raw.FPDFText_HasUnicodeMapError(text_page, index)
    ):
        return UNKNOWN
    return character


def _is_blank(drawn: Any) -> bool:
    """Whether it is filled with white, or with nothing."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    if not raw.FPDFPageObj_GetFillColor(drawn, red, green, blue, alpha):
        return False
    return not alpha.value or min(red.value, green.value, blue.value) >= _NEARLY_WHITE


def _reaches(drawn: Any, page_box: Box) -> bool:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawn, *sides)
    return bool(_overlap([side.value for side in sides], page_box))


def _layers(drawn: Any) -> set[str]:
    names = set()
    for number in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark, size = raw.FPDFPageObj_GetMark(drawn, number), ctypes.c_ulong()
        name = (ctypes.c_ushort * _NAME_BYTES)()
        if raw.FPDFPageObjMark_GetParamStringValue(mark, b"Name", name, _NAME_BYTES, size):
            names.add(bytes(name).decode("utf-16-le", "replace").rstrip("\0").strip())
    return names


def _struck(boxes: np.ndarray, shown: np.ndarray, lines: list[Box], marked: list[Box]) -> Any:
    """Which characters an annotation strikes out, or a line that begins and ends with them."""
    struck = np.zeros(len(boxes), bool)
    for box in marked[: limits.PDF_ANNOTATIONS]:
        struck |= _within(boxes, box)
    left, bottom, right, top = boxes.T
    across, middle, height = (left + right) / 2, (bottom + top) / 2, top - bottom
    for start, low, end, high in lines if len(lines) <= limits.PDF_LINES else ():
        level = shown & (abs((low + high) / 2 - middle) < _STRIKE_BAND * height)
        crossed = level & (start < across) & (across < end)
        if crossed.sum() > 1:  # A table's rule or a chart's grid goes on beyond the words.
            beyond = max(left[crossed].min() - start, end - right[crossed].max())
            struck |= crossed & (beyond < height[crossed].max() / 2)
    return struck & shown


def _with_fields(
    characters: list[str], shown: np.ndarray, boxes: np.ndarray, texts: list[tuple[Box, str]]
) -> str:
    """Each text goes beside the nearest character on its line, or else below the nearest line."""
    left, bottom, right, top = boxes.T
    before: defaultdict[int, str] = defaultdict(str)
    below: defaultdict[int, str] = defaultdict(str)
    for (start, low, end, high), text in sorted(texts, key=lambda t: (-round(t[0][3]), t[0][0])):
        middle = (bottom + top) / 2
        level = (low <= middle) & (middle <= high)
        gap = np.maximum(0, np.maximum(start - right, left - end))
        if level.any():
            # A caption stands before a value. One on either side may belong to a check box.
            leading = level & (right <= start + 1)
            among = leading if len(text) > 1 and leading.any() else level
            nearest = np.where(among, gap + (high - middle) / 10, np.inf).argmin()
            place = int(shown[nearest]) + int(left[nearest] < start)
            if left[nearest] <= end and start <= right[nearest]:  # On a blank, or in a word.
                place = _next(characters, place, str.isspace)
            before[place] += f" {text} "
        elif (middle > high).any():
            nearest = np.where(middle > high, gap + middle - high, np.inf).argmin()
            below[_next(characters, int(shown[nearest]), _ends_line)] += f"\n{text}\n"
        else:
            before[0] += f"{text}\n"
    pieces = enumerate([*characters, ""])
    return "".join(before.get(n, "") + below.get(n, "") + character for n, character in pieces)


def _next(characters: list[str], start: int, fits: Callable[[str], bool]) -> int:
    return next((n for n in range(start, len(characters)) if fits(characters[n])), len(characters))


def _ends_line(character: str) -> bool:
    return character in ("\r", "\n")


def _within(boxes: np.ndarray, box: Box) -> Any:
    across, middle = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    return (box[0] < across) & (across < box[2]) & (box[1] < middle) & (middle < box[3])


def _overlap(one: Any, other: Box) -> Any:
    return (one[0] <= other[2]) & (other[0] <= one[2]) & (one[1] <= other[3]) & (other[1] <= one[3])


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
