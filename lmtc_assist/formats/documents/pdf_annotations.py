"""What lies on top of a PDF's pages: form fields, typed text, strike-outs and comments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lmtc_assist.formats.documents.symbols import TICKED, UNTICKED
from lmtc_assist.formats.io import limits

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

_NOT_SHOWN = 2 | 32
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16


@dataclass
class Annotations:
    texts: list[tuple[Box, str]] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    """Kinds of finding, for the import's report."""


def entry(parent: Any, key: str) -> Any:
    found = parent.get(key) if isinstance(parent, dict) else None
    return None if found is None else found.get_object()


def dictionary(parent: Any, key: str) -> Any:
    return found if isinstance(found := entry(parent, key), dict) else {}


def listed(parent: Any, key: str) -> list[Any]:
    """The items of an array, or the one that stands in its place."""
    found = entry(parent, key)
    if isinstance(found, list):
        return [item.get_object() for item in found]
    return [] if found is None else [found]


def read_annotations(page: Any) -> Annotations:
    found = Annotations()
    for annotation in listed(page, "/Annots"):
        kind, corners = entry(annotation, "/Subtype"), _numbers(annotation, "/Rect")
        if len(corners) != 4:
            continue
        text = ""
        if kind == "/Widget":
            text = _field_text(annotation)
        elif kind == "/FreeText":
            text = _text(entry(annotation, "/Contents"))
        elif kind == "/StrikeOut":
            points = _numbers(annotation, "/QuadPoints")[: 8 * limits.PDF_ANNOTATIONS]
            lines = [points[start : start + 8] for start in range(0, len(points) - 7, 8)]
            found.struck += map(_box, lines or [corners])
        elif kind == "/FileAttachment":
            found.left_out.add("embedded")
        elif kind != "/Link" and _text(entry(annotation, "/Contents")):
            found.left_out.add("comments")
        if text and _flags(entry(annotation, "/F")) & _NOT_SHOWN:
            found.left_out.add("hidden")
        elif text:
            found.texts.append((_box(corners), text))
    return found


def hidden_layers(reader: Any) -> set[str]:
    """The names of the layers that are off when the file is opened."""
    layers = dictionary(reader.root_object, "/OCProperties")
    view = dictionary(layers, "/D")

    def names(parent: Any, key: str) -> set[str]:
        return {_text(entry(layer, "/Name")) for layer in listed(parent, key)}

    off = names(layers, "/OCGs") if entry(view, "/BaseState") == "/OFF" else names(view, "/OFF")
    return off - names(view, "/ON") - {""}


def has_patterns(page: Any) -> bool:
    """Whether the page, or a form that it may place, fills anything with a gradient or a tile."""
    objects = dictionary(dictionary(page, "/Resources"), "/XObject")
    drawings = (page, *(entry(objects, name) for name in objects))
    return any(dictionary(dictionary(one, "/Resources"), "/Pattern") for one in drawings)


def unread(reader: Any) -> Iterator[str]:
    """The kinds of finding for what belongs to no page."""
    form = dictionary(reader.root_object, "/AcroForm")
    is_filled = any(_text(entry(one, "/V")) for one in listed(form, "/Fields"))
    on_pages = (entry(one, "/Subtype") for page in reader.pages for one in listed(page, "/Annots"))
    if (is_filled or "/XFA" in form) and "/Widget" not in on_pages:
        yield "form"
    if listed(dictionary(dictionary(reader.root_object, "/Names"), "/EmbeddedFiles"), "/Names"):
        yield "embedded"


def _field_text(widget: Any) -> str:
    stated, parent = dict(widget), widget
    for _ in range(limits.NESTING):  # A field inherits what it does not state.
        if not (parent := dictionary(parent, "/Parent")):
            break
        stated = {**parent, **stated}
    kind, flags = entry(stated, "/FT"), _flags(entry(stated, "/Ff"))
    if kind == "/Sig" or flags & (_PUSH_BUTTON if kind == "/Btn" else _PASSWORD):
        return ""
    if kind == "/Btn":
        state = entry(widget, "/AS") or entry(stated, "/V")
        looks = dictionary(dictionary(widget, "/AP"), "/N")
        # The buttons of a group share one value, and each has a look only for its own.
        is_other = "/AS" not in widget and looks and state not in looks
        return UNTICKED if is_other or _text(state) in ("", "/Off", "Off") else TICKED
    pairs = (option for option in listed(stated, "/Opt") if isinstance(option, list) and option)
    shown = {_text(pair[0].get_object()): _text(pair[-1].get_object()) for pair in pairs}
    return ", ".join(shown.get(text, text) for text in map(_text, listed(stated, "/V")) if text)


def _text(value: Any) -> str:
    if hasattr(value, "get_data"):
        from pypdf.generic import create_string_object

        value = create_string_object(value.get_data())
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _flags(value: Any) -> int:
    return value if isinstance(value, int) else 0


def _numbers(parent: Any, key: str) -> list[float]:
    return [float(item) for item in listed(parent, key) if isinstance(item, int | float)]


def _box(points: list[float]) -> Box:
    return min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])
