"""Words and their stems, in the project's language."""

import re
import threading
import unicodedata
import zlib
from functools import cache, lru_cache

from Stemmer import Stemmer as Snowball

TITLE_BIT = 1 << 31

# Scripts written without spaces give one word a character.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+[\u0300-\u036f]*)+")
INVISIBLE = "\xad\u200b\u2060\ufeff"
"""A soft hyphen and the spaces of no width, which break no word for a reader."""
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_PLAIN_WORD = re.compile(r"[^\W_]+")  # The same words, faster, in ASCII.
_MOST_REMEMBERED = 300_000
_SPELLINGS = {"œ": "oe", "æ": "ae", "ß": "ss", "ı": "i"}
_SPELLED = re.compile("|".join(_SPELLINGS))
_OWN_LETTERS = {"æ": ("da", "no", "nb", "nn", "is", "fo"), "ı": ("tr", "az"), "ß": ("de",)}
"""The languages whose stemmers need a letter as it is."""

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


def respell(word: str) -> str:
    """In lower case, and in one form for the spellings that a reader takes as the same."""
    return _SPELLED.sub(lambda letter: _SPELLINGS[letter[0]], _lower(word))


def is_plainly_spelled(text: str) -> bool:
    """Whether respelling would change nothing but the case of its words."""
    if text.isascii():
        return True
    letters = filter(WORD.match, set(_BEYOND_ASCII.findall(text)))
    return tidy(text) == text and all(respell(letter) == letter.lower() for letter in letters)


def spellings(word: str) -> list[str]:
    """Those to search for: a word as it is, respelled, and with each letter such as œ put back."""
    plain = respell(word)
    others = (plain.replace(letters, one) for one, letters in _SPELLINGS.items() if one != "ı")
    return list(dict.fromkeys([word, plain, *others]))


def tidy(name: str) -> str:
    """With composed accents and no invisible characters."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", name))


def _lower(word: str) -> str:
    return unicodedata.normalize("NFKC", word).replace("İ", "i").lower()


class Stemmer:
    """Lower-cases, stems and strips accents. A language with no stemmer keeps whole words."""

    def __init__(self, language: str) -> None:
        code = base_language(language)
        try:
            self._snowball = Snowball(code, 0)
        except KeyError:
            self._snowball = None
        self.function_words = frozenset(_FUNCTION_WORDS.get(code, "").split())
        spellings = {a: b for a, b in _SPELLINGS.items() if code not in _OWN_LETTERS.get(a, ())}
        self._spellings = str.maketrans(spellings)
        self._lock = threading.Lock()  # A Snowball stemmer keeps state between calls.
        self.stem = lru_cache(maxsize=_MOST_REMEMBERED)(self._stem)

    def _stem(self, word: str) -> str:
        """The stem of a word, or "" for a function word."""
        word = word.lower() if word.isascii() else _lower(word).translate(self._spellings)
        if word in self.function_words:
            return ""
        if self._snowball is not None:
            with self._lock:
                word = self._snowball.stemWord(word)
        if word.isascii():
            return word
        return "".join(
            c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c)
        )

    def stems(self, name: str) -> list[str]:
        """The stems of a concept's name in order, less function words. Documents are analysed."""
        return list(filter(None, map(self.stem, words_of(name))))


@cache
def stemmer(language: str) -> Stemmer:
    return Stemmer(language)


def words_of(name: str) -> list[str]:
    """Of a name or a search, which has no layout."""
    if name.isascii():
        return _PLAIN_WORD.findall(name)
    return WORD.findall(tidy(name))
