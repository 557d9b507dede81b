"""One analysis of a document, which every signal and model reads."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import Document
from lmtc_assist.text import qualifiers
from lmtc_assist.text.abbreviations import abbreviated, meaningful_function_words
from lmtc_assist.text.features import Indexed, Terms, count_ids
from lmtc_assist.text.languages import language_of
from lmtc_assist.text.normalization import normalize
from lmtc_assist.text.qualifiers import KINDS, Scope
from lmtc_assist.text.sections import Section, sections
from lmtc_assist.text.sentences import sentences
from lmtc_assist.text.tokens import PLAIN, Tokens, tokenize, word_spans
from lmtc_assist.text.words import is_plainly_spelled, respell, stemmer, term_id

ANALYSER_VERSION = 3
"""Raise it with any change to the terms or the searched words of a text, to have them rebuilt."""


class Span(NamedTuple):
    """In code points of the document's own title or text, the end excluded."""

    field: Literal["title", "text"]
    start: int
    end: int

    def of(self, document: Document) -> str:
        return getattr(document, self.field)[self.start : self.end]


class AnalyzedText:
    """Each part is worked out when it is first asked for.

    Places are offsets into `normal`, and `span` turns them into the document's own.
    """

    def __init__(self, title: str, text: str, language: str) -> None:
        self.title, self.text, self.language = title, text, language
        self._title, self._text = normalize(title, language, True), normalize(text, language)
        self.normal = f"{self._title.text}\n{self._text.text}"
        """The title on one line, and then the text."""
        self.body = len(self._title.text) + 1
        """The place where the text starts."""
        self._mended = [*self._title.mended, *(self.body + at for at in self._text.mended)]
        self.tokens = tokenize(self.normal, self._mended, language)

    def span(self, start: int, end: int) -> Span:
        if start < self.body:
            return Span("title", self._title.original(start), self._title.original(end))
        return Span("text", *(self._text.original(place - self.body) for place in (start, end)))

    def words(self, most: int | None = None) -> list[str]:
        """The first words in lower case, function words too."""
        starts, ends = (places[:most].tolist() for places in word_spans(self.normal))
        return [self.normal[start:end].lower() for start, end in zip(starts, ends, strict=True)]

    def stems(self, tokens: Iterable[int]) -> list[str]:
        stem, (_, starts, ends, _) = stemmer(self.language).stem, self.tokens
        words = (self.normal[starts.item(token) : ends.item(token)] for token in tokens)
        return [stem(word) or word.lower() for word in words]

    def token_span(self, token: int) -> Span:
        return self.span(self.tokens.starts.item(token), self.tokens.ends.item(token))

    def tokens_in(self, field: str, spans: Iterable[tuple[int, int]]) -> list[int]:
        """The tokens that any of some spans of the document's own title or text touches."""
        in_title = int(self.tokens.starts.searchsorted(self.body))
        own = range(in_title) if field == "title" else range(in_title, len(self.tokens.ids))
        found: list[int] = []
        for start, end in spans:
            first = bisect_right(own, start, key=lambda token: self.token_span(token).end)
            found += own[first : bisect_left(own, end, key=lambda t: self.token_span(t).start)]
        return found

    @cached_property
    def terms(self) -> Terms:
        in_title = self.tokens.starts.searchsorted(self.body)
        return count_ids(self.tokens.ids, self.stems(range(in_title)))

    @cached_property
    def abbreviations(self) -> NDArray[np.bool_]:
        """Whether each token looks like one."""
        return abbreviated(self.normal, self.tokens.starts, self.tokens.ends)

    @cached_property
    def with_letters(self) -> "AnalyzedText":
        """The same analysis, where the A of "hepatitis A" and the like are tokens too."""
        found = list(meaningful_function_words(self.normal, self.language))
        if not found:
            return self
        other = copy(self)
        for name in ("terms", "abbreviations", "sentence_starts", "sentence_of", "qualified"):
            vars(other).pop(name, None)
        added = np.array([(term_id(word[0].lower()), *word.span(), PLAIN) for word in found])
        at = self.tokens.starts.searchsorted(added[:, 1])
        columns = zip(self.tokens, added.T, strict=True)
        other.tokens = Tokens._make(np.insert(np.asarray(old), at, new) for old, new in columns)
        vars(other)["with_letters"] = other
        return other

    @cached_property
    def respelled(self) -> str:
        """The words that a search of the title and text as they are written would not find."""
        written = f"{self.title} {self.text}"
        if not self._mended and is_plainly_spelled(written):
            return ""
        starts, ends = (places.tolist() for places in word_spans(written))
        found = {written[start:end].lower() for start, end in zip(starts, ends, strict=True)}
        return " ".join(sorted({respell(word) for word in set(self.words())} - found))

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        """The start and end of each. The first is the whole title, even if that is empty."""
        return [(0, self.body - 1), *(own for own in self._sentences if own[0] >= self.body)]

    @cached_property
    def sentence_starts(self) -> NDArray[np.intp]:
        """The first token of each sentence, and then the number of tokens."""
        starts = self.tokens.starts.searchsorted([start for start, _ in self.sentences])
        return np.append(starts, len(self.tokens.ids))

    @cached_property
    def sentence_of(self) -> NDArray[np.int32]:
        """Each token's."""
        lengths = np.diff(self.sentence_starts)
        return np.arange(len(lengths), dtype=np.int32).repeat(lengths)

    @cached_property
    def sections(self) -> list[Section]:
        return list(sections(self.normal, self.sentences[1:], self.language))

    def sentence_at(self, place: int) -> int:
        return bisect_right(self.sentences, place, key=lambda sentence: sentence[0]) - 1

    def section_at(self, place: int) -> str:
        """The kind of section that a place is in, or ""."""
        at = bisect_right(self.sections, place, key=lambda section: section.start)
        return self.sections[at - 1].kind if at and place < self.sections[at - 1].end else ""

    @cached_property
    def scopes(self) -> list[Scope]:
        """What each cue and each qualifying section governs."""
        cued = qualifiers.scopes(self.normal, self._sentences, self.language, self.section_at)
        return cued + qualifiers.section_scopes(self.sections)

    @cached_property
    def qualified(self) -> NDArray[np.uint8]:
        """(2, tokens), with a bit for each of `KINDS`: what governs a token, and what it cues."""
        bits = np.zeros((2, len(self.tokens.ids)), np.uint8)
        places = [(scope.start, scope.end, *scope.cue) for scope in self.scopes]
        bounds = self.tokens.ends.searchsorted(np.array(places, np.intp), "right").tolist()
        for scope, (start, end, first, last) in zip(self.scopes, bounds, strict=True):
            bits[0, start:end] |= 1 << KINDS.index(scope.kind)
            bits[1, first:last] |= 1 << KINDS.index(scope.kind)
        return bits

    @cached_property
    def _sentences(self) -> list[tuple[int, int]]:
        return list(sentences(self.normal, self.language))


@dataclass(frozen=True, slots=True)
class AnalyzedDocument(Document):
    """A document that brings its analysis along, so that a model does not repeat it."""

    analysis: AnalyzedText | None = field(default=None, compare=False, repr=False)
    terms: Terms | None = field(default=None, compare=False, repr=False)
    """Those that were stored with it, where the analysis itself is not at hand."""


def analyze(document: Document, language: str) -> AnalyzedText:
    """In the document's own language. `language` is the project's."""
    if isinstance(document, AnalyzedDocument) and document.analysis:
        return document.analysis
    return AnalyzedText(document.title, document.text, language_of(document, language))


def terms_of(document: Document, language: str) -> Terms:
    if isinstance(document, AnalyzedDocument) and document.terms is not None:
        return document.terms
    return analyze(document, language).terms


def as_example(document: Document, language: str, revision: int = 0) -> Indexed:
    text = analyze(document, language)
    return Indexed.of(document, document.fingerprint, text.terms, revision, text.language)
