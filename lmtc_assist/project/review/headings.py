"""A document's own headings, for Review to jump between and to tell where words stand."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from typing import NamedTuple

from lmtc_assist.documents import Document
from lmtc_assist.project.review.cards import Card
from lmtc_assist.text import analyze
from lmtc_assist.text.languages import stated_language
from lmtc_assist.text.sections import OTHER

_REMEMBERED = 24
_FEWEST = 2
_MOST_WORDS = 3
"""Of a heading that the cues do not list, unless it is in capitals. More lead in to a list."""
_DECORATION = "#*_=-[]: \t"


class Heading(NamedTuple):
    """In code points of the document's text."""

    kind: str
    start: int
    end: int
    section_end: int

    def words(self, document: Document) -> str:
        return " ".join(document.text[self.start : self.end].split()).strip(_DECORATION)


class Headings:
    """Remembers the offsets in the latest documents, and no text. Safe to share between threads."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._found: OrderedDict[int, list[Heading]] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, document: Document) -> list[Heading]:
        key = hash((document.text, stated_language(document)))
        with self._lock:
            found = self._found.get(key)
        if found is None:
            found = list(self._read(document))
        with self._lock:
            self._found[key] = found
            self._found.move_to_end(key)
            if len(self._found) > _REMEMBERED:
                self._found.popitem(last=False)
        return found

    def cards(self, document: Document) -> list[Card]:
        """Those that Review lists: none, unless there are enough to jump between."""
        listed = [
            {"words": words, "start": heading.start, "end": heading.end}
            for heading in self.of(document)
            if _is_listed(heading.kind, words := heading.words(document))
        ]
        return listed if len(listed) >= _FEWEST else []

    def _read(self, document: Document) -> Iterator[Heading]:
        text = analyze(document, self._language)
        for section in text.sections:
            _, start, end = text.span(section.heading, section.start)
            yield Heading(section.kind, start, end, text.span(section.start, section.end).end)


def _is_listed(kind: str, words: str) -> bool:
    """A line in capitals also opens a section, but "NO CHANGE TODAY." is no heading to a reader."""
    if kind != OTHER:
        return bool(words)
    is_short = words.isupper() or 0 < len(words.split()) <= _MOST_WORDS
    return is_short and not words.endswith((".", ",", ";"))
