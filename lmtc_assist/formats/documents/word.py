"""The text of a Word file, as its pages show it."""

import re
from collections.abc import Iterator
from typing import Any

from lmtc_assist.formats.documents.symbols import TICKED, UNKNOWN, UNTICKED, as_drawn
from lmtc_assist.formats.documents.word_package import (
    WordPackage,
    attributes,
    child,
    is_on,
    name,
    properties,
    value,
)
from lmtc_assist.formats.io.files import File

_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = {"pPr", "rPr", "sdtPr", "trPr", "tcPr", "tblPr", "sectPr", "moveFrom", "rt"}
_UNREAD = {
    "commentReference": "comments",
    **dict.fromkeys(("blip", "imagedata"), "pictures"),
    **dict.fromkeys(("altChunk", "chart", "control", "OLEObject", "relIds", "subDoc"), "embedded"),
}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_EQUATION_SIGNS = {"den": "/", "sup": "^"}
_EXPONENT = re.compile(r"[-−+]?[0-9]+")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def read_word(file: File) -> str:
    """The headers, the body, the footnotes and endnotes, and the footers."""
    with file.parsing("Word"):
        reader = _Reader(WordPackage(file))
        body = reader.text(reader.package.body)
        notes = list(reader.notes())
        has_pictures = "pictures" in reader.left_out  # One in a header is a logo.
        parts = [*reader.margins("header"), body, *notes, *reader.margins("footer")]
    text = "\n\n".join(part.strip() for part in parts if part.strip())
    if has_pictures and not text:
        raise file.error(
            "it has only pictures: it may be a scan. Run text recognition (OCR) on it."
        )
    for kind in sorted(reader.left_out):
        if kind != "pictures" or has_pictures:
            file.note(kind)
    return text


class _Reader:
    def __init__(self, package: WordPackage) -> None:
        self.package = package
        self.left_out: set[str] = set()
        """Kinds of finding, for the import's report."""
        self._cited: dict[tuple[str, str], None] = {}
        self._fields: list[bool] = []
        """For each open field, whether its instruction, which is not shown, is still going on."""

    def margins(self, kind: str) -> list[str]:
        """The headers or the footers that some page shows, once each."""
        even = is_on(properties(self.package.of_kind("settings")), "evenAndOddHeaders")
        current: dict[str, str] = {}  # A section inherits those that it does not state.
        parts: dict[str, None] = {}
        for section in self.package.body.iter("{*}sectPr"):
            if name(section.getparent()) == "sectPrChange":
                continue
            for link in map(attributes, section.iterchildren(f"{{*}}{kind}Reference")):
                if link.get("id") in self.package.links:
                    current[link.get("type", "default")] = self.package.links[link["id"]][1]
            shown = {"first": is_on(properties(section), "titlePg"), "default": True, "even": even}
            parts |= {current[page]: None for page in shown if shown[page] and page in current}
        trees = (tree for tree in map(self.package.part, parts) if tree is not None)
        return list(dict.fromkeys(self.text(tree).strip() for tree in trees))

    def notes(self) -> Iterator[str]:
        """Those that the visible text refers to."""
        for kind in _NOTES.values():
            tree = self.package.of_kind(kind)
            for note in () if tree is None else tree:
                if (kind, attributes(note).get("id")) in self._cited:
                    yield self.text(note)

    def text(self, part: Any) -> str:
        self._fields.clear()
        text = self._text(part, "", "")
        if any(self._fields):  # An instruction that never ends has taken in the rest.
            self.left_out.add("hidden")
        return text

    def _text(self, node: Any, style: str, font: str) -> str:
        tag = name(node)
        if tag in _NOT_TEXT:
            return ""
        if tag == "r":
            return self._run(node, style)
        if tag in ("t", "sym"):
            return self._characters(node, font)
        if tag == "fldChar":
            return self._field(node)
        if tag == "AlternateContent":  # Each of its children shows the same.
            return next(filter(None, (self._text(one, style, font) for one in node)), "")
        if tag == "del" or (tag == "tr" and child(node, "trPr", "del") is not None):
            self.left_out.add("struck")
            return ""
        if tag == "sdt" and is_on(properties(child(node, "sdtPr")), "showingPlcHdr"):
            self.left_out.add("prompts")
            return "" if node.find(".//{*}p") is None else "\n"
        if tag in _UNREAD:
            self.left_out.add(_UNREAD[tag])
        elif tag in _NOTES:
            self._cited[_NOTES[tag], attributes(node).get("id", "")] = None
        elif tag == "p":
            style = value(node, "pPr", "pStyle")
        parts = [self._text(one, style, font) for one in node]
        if tag == "tr":
            return "\t".join(part.strip() for part in parts if part) + "\n"
        text = "".join(parts)
        if tag == "txbxContent":
            return f"\n{text}"
        if tag in _EQUATION_SIGNS and text:
            return _EQUATION_SIGNS[tag] + text
        return _MARKS.get(tag, "") + text + "\n" * (tag == "p")

    def _run(self, run: Any, style: str) -> str:
        found = self.package.formatting(run, style)
        is_struck = is_on(found, "strike") or is_on(found, "dstrike")
        if is_struck or is_on(found, "vanish"):
            for mark in run.iterchildren("{*}fldChar"):
                self._field(mark)
            if any(name(t) == "sym" or (t.text or "").strip() for t in run.iter("{*}t", "{*}sym")):
                self.left_out.add("struck" if is_struck else "hidden")
            # The words on either side of a struck space still stand apart.
            return " " * (is_struck and any(" " in (t.text or "") for t in run.iter("{*}t")))
        font = found.get("rFonts", {}).get("ascii", "")
        text = "".join(self._text(one, style, font) for one in run)
        if found.get("vertAlign", {}).get("val") == "superscript" and _EXPONENT.fullmatch(text):
            return text.translate(_RAISED)  # 10⁹ is not 109.
        return text

    def _characters(self, node: Any, font: str) -> str:
        if self._fields and self._fields[-1]:
            return ""
        if name(node) == "sym":
            symbol = attributes(node)
            text = as_drawn(chr(int(symbol.get("char", "FFFD"), 16)), symbol.get("font", font))
        else:
            text = as_drawn(node.text or "", font)
        if UNKNOWN in text:
            self.left_out.add("symbols")
        return text

    def _field(self, mark: Any) -> str:
        """What a check box or a list shows. Other fields keep their result as ordinary text."""
        step = attributes(mark).get("fldCharType")
        if step == "begin":
            self._fields.append(True)
        elif self._fields and step == "separate":
            self._fields[-1] = len(self._fields) > 1 and self._fields[-2]
        elif self._fields:
            self._fields.pop()
        if (box := child(mark, "ffData", "checkBox")) is not None:
            state = properties(box)
            is_ticked = is_on(state, "checked" if "checked" in state else "default")
            return TICKED if is_ticked else UNTICKED
        if (choices := child(mark, "ffData", "ddList")) is not None:
            entries = [value(entry) for entry in choices.iterchildren("{*}listEntry")]
            chosen = int(value(choices, "result") or value(choices, "default") or 0)
            return "".join(entries[chosen : chosen + 1])
        return ""
