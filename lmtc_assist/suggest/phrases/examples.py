"""The documents that phrases are learned from: the latest ones, and every one with a mark."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document, Mark
from lmtc_assist.suggest.evidence import UNASSERTED_BITS, is_governed
from lmtc_assist.suggest.phrases import ngrams
from lmtc_assist.suggest.phrases.occurrences import Phrase, Tokens, stems_of
from lmtc_assist.text import Indexed, analyze
from lmtc_assist.text.languages import language_of

TOKENS = 500_000
"""How many words of the latest documents are read. It bounds the time to start, and to learn."""
_TOKENS_A_TEXT = 10_000
_LONGEST_PHRASE = 12
"""A longer mark quotes a passage, which no other text would repeat."""
_LETTERS = re.compile(r"[^\W_\u3040-\u30ff\u3400-\u9fff]{0,40}")


class Marked(NamedTuple):
    concept: str
    phrase: Phrase
    stems: dict[int, str]
    words: str
    unasserted: bool = False
    """Of a wrong mark: whether the text denies or doubts the words, or says them of a relative."""


@dataclass(frozen=True)
class Recent:
    """What is kept of one of the latest documents."""

    tokens: Tokens
    ngrams: NDArray[np.uint64]
    wrong: tuple[Marked, ...]
    stated: int
    """How many of its labels have a mark of any kind."""


class Examples:
    """What it holds depends on the documents alone, and not on the order in which they came."""

    def __init__(self, language: str) -> None:
        self._language = language
        self.documents: dict[str, Indexed] = {}
        self.recent: dict[str, Recent] = {}
        """Newest first. An open document has a place here only for its wrong marks."""
        self.marked: dict[str, tuple[Marked, ...]] = {}
        """Curators' own marks. Evidence that was only shown would teach the product its errors."""

    def update(self, changed: Sequence[Indexed]) -> None:
        for indexed in changed:
            for kept in (self.documents, self.recent, self.marked):
                kept.pop(indexed.id, None)
            if indexed.done or indexed.has_marks:
                self.documents[indexed.id] = indexed
            if indexed.has_marks and (document := indexed.read(indexed.id)):
                own = (mark for mark in document.marks if not mark.suggested)
                language = language_of(document, self._language)
                if marked := tuple(filter(None, (_phrase(m, document, language) for m in own))):
                    self.marked[indexed.id] = marked
        self.recent = dict(self._latest())

    def _latest(self) -> Iterator[tuple[str, Recent]]:
        room = TOKENS
        for indexed in sorted(self.documents.values(), key=lambda d: d.revision)[::-1]:
            if room <= 0:
                return
            recent = self.recent.get(indexed.id)
            if recent is None and (document := indexed.read(indexed.id)):
                recent = self._read(document)
            if recent:
                room -= max(len(recent.tokens.ids), 20)
                yield indexed.id, recent

    def _read(self, document: Document) -> Recent:
        text = analyze(document, self._language).with_letters
        tokens, wrong = Tokens.of(text, _TOKENS_A_TEXT), []
        for mark in document.wrong_marks:
            if marked := _phrase(mark, document, text.language):
                wrong.append(marked._replace(unasserted=is_governed(mark, text, UNASSERTED_BITS)))
        stated = len({mark.concept for mark in document.marks})
        return Recent(tokens, np.unique(ngrams.keys(tokens)[0]), tuple(wrong), stated)


def _phrase(mark: Mark, document: Document, language: str) -> Marked | None:
    words = whole_words(mark, document)
    stems = stems_of(words, language)
    usable = 0 < len(stems) <= _LONGEST_PHRASE
    return Marked(mark.concept, Phrase(stems), stems, words) if usable else None


def whole_words(mark: Mark, document: Document) -> str:
    """A selection may begin or end inside a word."""
    text, pieces = getattr(document, mark.field), []
    for start, end in mark.spans:
        piece = text[start:end]
        before = _LETTERS.match(text[max(0, start - 40) : start][::-1] * piece[:1].isalnum())
        after = _LETTERS.match(text[end : end + 40] * piece[-1:].isalnum())
        pieces.append(f"{before[0][::-1]}{piece}{after[0]}" if before and after else piece)
    return " … ".join(pieces)
