"""The documents that phrases are learned from: the latest ones, and every one with a mark."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document, Mark
from lmtc_assist.suggest.evidence import UNASSERTED_BITS, is_governed
from lmtc_assist.suggest.phrases import ngrams
from lmtc_assist.suggest.phrases.occurrences import Phrase, Tokens, stems_of
from lmtc_assist.text import Indexed, Terms, analyze
from lmtc_assist.text.languages import language_of
from lmtc_assist.text.words import TITLE_BIT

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


class Recent:
    """One of the latest documents. Its words are read when they are first asked for."""

    def __init__(self, document: Document, terms: Terms, language: str) -> None:
        self._source: Document | Tokens = document
        self._language = language
        words = int(terms["count"][terms["id"] < TITLE_BIT].sum(dtype=int))
        self.size = min(max(words, 20), _TOKENS_A_TEXT)
        """What it takes of `TOKENS`."""
        self.stated = len({mark.concept for mark in document.marks})
        """How many of its labels have a mark of any kind."""
        self.wrong = tuple(_wrong_marks(document, language))

    @property
    def tokens(self) -> Tokens:
        if isinstance(source := self._source, Document):
            source = self._source = Tokens.of(analyze(source, self._language), _TOKENS_A_TEXT)
        return source

    @cached_property
    def ngrams(self) -> NDArray[np.uint64]:
        return np.unique(ngrams.keys(self.tokens)[0])


class Examples:
    """What it holds depends on the documents alone, and not on the order in which they came."""

    def __init__(self, language: str) -> None:
        self._language = language
        self.documents: dict[str, Indexed] = {}
        """Oldest first."""
        self.recent: dict[str, Recent] = {}
        """Newest first. An open document has a place here only for its wrong marks."""
        self.marked: dict[str, tuple[Marked, ...]] = {}
        """Curators' own marks. Evidence that was only shown would teach the product its errors."""

    def update(self, changed: Sequence[Indexed]) -> None:
        newest = next(reversed(self.documents.values()), None)
        for indexed in sorted(changed, key=_revision):
            for kept in (self.documents, self.recent, self.marked):
                kept.pop(indexed.id, None)
            if indexed.done or indexed.has_marks:
                self.documents[indexed.id] = indexed
            if indexed.has_marks and (document := indexed.read(indexed.id)):
                own = (mark for mark in document.marks if not mark.suggested)
                language = language_of(document, self._language)
                if marked := tuple(filter(None, (_phrase(m, document, language) for m in own))):
                    self.marked[indexed.id] = marked
        if newest and any(d.revision < newest.revision for d in changed):
            self.documents = {d.id: d for d in sorted(self.documents.values(), key=_revision)}
        latest = self._latest(reversed(self.documents.values()), self.recent)
        self.recent = {indexed.id: recent for indexed, recent in latest}

    def once_finished(self, example: Indexed, document: Document) -> list[tuple[Indexed, Recent]]:
        """The latest finished documents, as they would be if this one were finished next."""
        others = (d for d in reversed(self.documents.values()) if d.id != example.id)
        read = self.recent | {example.id: Recent(document, example.terms, self._language)}
        return [own for own in self._latest(chain([example], others), read) if own[0].done]

    def _latest(
        self, newest_first: Iterable[Indexed], read: Mapping[str, Recent]
    ) -> Iterator[tuple[Indexed, Recent]]:
        room = TOKENS
        for indexed in newest_first:
            if room <= 0:
                return
            recent = read.get(indexed.id)
            if recent is None and (document := indexed.read(indexed.id)):
                recent = Recent(document, indexed.terms, self._language)
            if recent:
                room -= recent.size
                yield indexed, recent


def _revision(example: Indexed) -> int:
    return example.revision


def _wrong_marks(document: Document, language: str) -> Iterator[Marked]:
    if document.wrong_marks:
        text = analyze(document, language).with_letters
        for mark in document.wrong_marks:
            if marked := _phrase(mark, document, text.language):
                yield marked._replace(unasserted=is_governed(mark, text, UNASSERTED_BITS))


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
