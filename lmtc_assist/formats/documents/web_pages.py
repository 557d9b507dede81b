"""The title and the visible text of an HTML file."""

import re
from html.parser import HTMLParser

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File

_BLOCKS = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|div|figcaption|footer|h[1-6r]|header|li"
    "|main|nav|[ou]l|option|p|pre|section|table|tr"
)
_SWALLOWED_TAGS = 100


def read_html(file: File) -> tuple[str, str]:
    text, page = file.text(limits.MARKUP_BYTES), _Page()
    if text.count("<") > limits.HTML_TAGS:
        raise file.error(f"it holds more than {limits.HTML_TAGS:,} tags. Split it.")
    with file.parsing("HTML"):
        page.feed(text)
        # `close` would scan to the end of the file again from each of them.
        if page.rawdata.count("<") > _SWALLOWED_TAGS:
            raise file.error("a tag, a comment or a script is never closed.", page.getpos()[0])
        page.close()
    lines = (" ".join(line.split()) for line in "".join(page.body).split("\n"))
    return " ".join("".join(page.title).split()), "\n".join(filter(None, lines))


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
