"""Cut text into sentences and stemmed words, in the project's language."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

TITLE_BIT = 1 << 31

# Scripts written without spaces give one word a character.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+[\u0300-\u036f]*)+")
_NEEDS_WORD = re.compile(rf"[{_UNSPACED}\u0300-\u036f]")
_PLAIN_WORD = re.compile(r"[^\W_]+")  # The same words, faster, in a text without those.
_SPACES = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256))
"""Turns into a space every byte of UTF-8 that can be in no word."""
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 40, 300_000
# It begins with a plain class of characters, which the search can skip ahead to.
_SENTENCE_END = re.compile(r"[.!?;\n。](?:(?<=[.!?;])\s+|(?<=\n)\s*|(?<=。))")
_LONGEST_SENTENCE = 600

# Only words that never tell two concepts apart: "without", "non" and "other" do.
_FUNCTION_WORDS = {
    "en": "a an and are as at be been by for from had has have in into is it its of on or s "
    "shall that the their this to was were which with",
    "es": "a al con de del el en es la las lo los o para por que se su sus un una y",
    "fr": "à au aux avec ce d dans de des du en est et l la le les ou par pour que qui sur un une",
    "de": "am an auf bei das dem den der des die ein eine einer für im in ist mit oder und von zu",
}


def base_language(language: str) -> str:
    """`en` for `en`, `en-GB`, `EN_us` or `English`."""
    code = re.split(r"[-_]", language.lower())[0]
    return "en" if code == "english" else code


def term_id(stem: str, in_title: bool = False) -> int:
    return zlib.crc32(stem.encode()) % TITLE_BIT + in_title * TITLE_BIT


class _Hashes(dict[bytes, bytes]):
    """The packed ids of the stems in each run of letters that has been met."""

    def __init__(self, stems: Callable[[str], list[str]]) -> None:
        self._stems = stems

    def __missing__(self, run: bytes) -> bytes:
        stems = self._stems(run.decode(errors="replace"))
        packed = b"".join(term_id(stem).to_bytes(4, "little") for stem in stems)
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        if len(run) <= _LONGEST_REMEMBERED:
            self[run] = packed
        return packed


class Analyzer:
    """Lower-cases, stems and strips accents. A language with no stemmer keeps whole words."""

    def __init__(self, language: str) -> None:
        code = base_language(language)
        try:
            self._stemmer = Stemmer.Stemmer(code, 0)
        except KeyError:
            self._stemmer = None
        self._function_words = frozenset(_FUNCTION_WORDS.get(code, "").split())
        self._lock = threading.Lock()  # A Snowball stemmer keeps state between calls.
        self.stem = lru_cache(maxsize=_MOST_REMEMBERED)(self._stem)
        self._hash = _Hashes(self.stems).__getitem__

    def _stem(self, word: str) -> str:
        """The stem of a word, or "" for a function word."""
        word = unicodedata.normalize("NFKC", word).lower()
        if word in self._function_words:
            return ""
        if self._stemmer is not None:
            with self._lock:
                word = self._stemmer.stemWord(word)
        return "".join(
            c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c)
        )

    def stems(self, text: str) -> list[str]:
        """The stems of a text in order, less function words."""
        word = _PLAIN_WORD if text.isascii() or not _NEEDS_WORD.search(text) else WORD
        return list(filter(None, map(self.stem, word.findall(text))))

    def ids(self, texts: Iterable[str]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """The `term_id` of each of the texts' `stems`; and where each starts, and the last ends."""
        runs = (text.encode(errors="replace").translate(_SPACES).split() for text in texts)
        packed = [b"".join(map(self._hash, own)) for own in runs]
        return np.frombuffer(b"".join(packed), "<u4"), np.cumsum([0, *map(len, packed)]) // 4

    def spans(self, text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
        """Each stem of `text[start:end]` with its place in the text."""
        for match in WORD.finditer(text, start, end):
            if stem := self.stem(match.group()):
                yield stem, match.start(), match.end()


@cache
def analyzer(language: str) -> Analyzer:
    return Analyzer(language)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. A text with no punctuation is cut at spaces."""
    start = 0
    ends = ((m.start() + (m[0][0] != "\n"), m.end()) for m in _SENTENCE_END.finditer(text))
    for end, following in [*ends, (len(text), 0)]:
        while end - start > _LONGEST_SENTENCE:
            space = text.rfind(" ", start + 1, start + _LONGEST_SENTENCE)
            cut = space if space > 0 else start + _LONGEST_SENTENCE
            yield start, cut
            start = cut + (space > 0)
        if end > start:
            yield start, end
        start = following
