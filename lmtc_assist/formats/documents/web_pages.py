"""The title and the visible text of an HTML file, as inscriptis lays it out."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

# inscriptis knows these as inline, or sets a table's cells side by side, which mixes sentences.
_BLOCKS = re.compile("caption|center|d[dlt]|details|fieldset|hr|option|section|summary|table|tr")
_CELLS = ("td", "th")
_UNSEEN = ("script", "style", "svg", "template", "title")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# A margin would be written out as that many spaces or lines.
_KEPT_STYLE = re.compile(r"(?:display|white-space)\s*:\s*[\w-]+", re.IGNORECASE)
_DEEPEST = 200
_SWALLOWED_TAGS = 100


def read_html(file: File) -> tuple[str, str]:
    from lxml.etree import HTMLParser

    text, page = file.text(limits.MARKUP_BYTES), _Page()
    if text.count("<") > limits.HTML_TAGS:
        raise file.error(f"it holds more than {limits.HTML_TAGS:,} tags. Split it.")
    with file.parsing("HTML"):
        parser, read_to = HTMLParser(target=page, huge_tree=True), 0
        for piece in re.finditer("<?[^<]*", text):
            before = page.tags
            parser.feed(piece[0])
            read_to = piece.end() if page.tags > before else read_to
            if page.depth > limits.HTML_NESTING:
                raise file.error(f"it is nested more than {limits.HTML_NESTING:,} levels deep.")
        if text.count("<", read_to) - text.count("</", read_to) > _SWALLOWED_TAGS:
            line = text.count("\n", 0, read_to) + 1
            raise file.error("a tag, a comment or a script is never closed.", line)
        shown = _lay_out(parser.close())
    lines = "\n".join(" ".join(line.split()) for line in shown.split("\n"))
    return " ".join("".join(page.title).split()), re.sub(r"\n{3,}", "\n\n", lines)


def _lay_out(tree: Any) -> str:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig
    from inscriptis.model.tag import CustomHtmlTagHandlerMapping

    # Nested lists would get "o" for a bullet, which reads as a word.
    bullets = CustomHtmlTagHandlerMapping(
        {"ul": lambda state, _: state.li_counter.append("• ")}, {}
    )
    config = ParserConfig(CSS_PROFILES["strict"], custom_html_tag_handler_mapping=bullets)
    return Inscriptis(tree, config).get_text()


class _Page:
    """Takes lxml's events and builds a tree of what is visible.

    lxml's own tree ends at `</html>` or at a depth that unclosed tags reach, and drops the rest.
    """

    def __init__(self) -> None:
        self.title: list[str] = []
        self.tags = 0
        self._tree = TreeBuilder()
        self._tree.start("body", {})
        self.depth = 0
        self._hidden_at: int | None = None
        self._in_title = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.tags += 1
        self.depth += 1
        if self._hidden_at is not None:
            return
        style = attributes.get("style", "")
        if tag in _UNSEEN or "hidden" in attributes or _HIDING.search(style):
            self._hidden_at, self._in_title = self.depth, tag == "title"
            return
        if tag in _CELLS or self.depth > _DEEPEST:
            self._tree.data(" ")
        if self.depth <= _DEEPEST:
            name = "div" if _BLOCKS.fullmatch(tag) else "span" if tag in (*_CELLS, "head") else tag
            self._tree.start(name, {"style": ";".join(_KEPT_STYLE.findall(style))})

    def end(self, tag: str) -> None:
        self.tags += 1
        if self._hidden_at == self.depth:
            self._hidden_at, self._in_title = None, False
        elif self._hidden_at is None and self.depth <= _DEEPEST:
            self._tree.end(tag)
        self.depth -= 1

    def data(self, text: str) -> None:
        if self._in_title:
            self.title.append(text)
        elif self._hidden_at is None:
            self._tree.data(text)

    def comment(self, _text: str) -> None:
        self.tags += 1

    def close(self) -> Element:
        self._tree.end("body")
        return self._tree.close()
