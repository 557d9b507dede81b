"""Split the compounds of languages that write them as one word, into the words of a vocabulary."""

import re
from collections.abc import Container
from functools import lru_cache

from lmtc_assist.text.words import base_language, stemmer

_LINKS = {
    "de": ("s", "es"),
    "nl": ("s", "e"),
    "af": ("s", "e"),
    **dict.fromkeys(("sv", "da", "no", "nb", "nn"), ("s", "e")),
    "is": ("s", "a", "ar"),
    "fi": ("n",),
}
"""What may join two parts, besides the endings that the stemmer takes off."""
_AFFIX = re.compile(
    "(schaft|schap|ska[pb]|lich|lijk|ling|haft|weis|isch|heid|ion|ung|end|inn|bar|los|sam)"
    "(e[mnrst]?|s)?|ver|vor|ent|auf|aus|ein|mit|nach|durch|über|unter|inter|kon|pro|all"
)
"""They may spell a word, but are no part."""
_SHORTEST_WORD, _LONGEST_WORD = 7, 60
_SHORTEST_PART = 3
_SHORTEST_BESIDE_UNKNOWN = 5
"""A shorter word is inside too many others by chance, unless the rest is known too."""
_MOST_REMEMBERED = 100_000


def has_compounds(language: str) -> bool:
    return base_language(language) in _LINKS


class Splitter:
    """Safe to share between threads."""

    def __init__(self, stems: Container[str], language: str) -> None:
        self._stems, self._stem = stems, stemmer(language).stem
        self._links = _LINKS[base_language(language)]
        self.split = lru_cache(_MOST_REMEMBERED)(self._split)

    def _split(self, word: str) -> tuple[str, ...]:
        """The stems of its longest known parts, in order. A word that is no compound has none."""
        if not _SHORTEST_WORD <= len(word) <= _LONGEST_WORD or not word.isalpha():
            return ()
        word = word.lower()
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        # By place, the fewest known parts that reach it from the start.
        reached: dict[int, tuple[str, ...]] = {0: ()}
        for end in (*cuts, len(word)):
            starts = [at for at in reached if _SHORTEST_PART <= end - at < len(word)]
            ways = ((*reached[at], own) for at in starts if (own := self._part(word, at, end)))
            if way := min(ways, key=len, default=None):
                reached[end] = way
        if len(word) in reached:
            return reached[len(word)]
        heads = (self._part(word, at, len(word)) for at in cuts)
        head = next((own for own in heads if len(own) >= _SHORTEST_BESIDE_UNKNOWN), "")
        ends = (at for at in reversed(cuts) if not _AFFIX.fullmatch(word[at:]))
        firsts = (self._part(word, 0, at) for at in ends)
        first = next((own for own in firsts if len(own) >= _SHORTEST_BESIDE_UNKNOWN), "")
        return tuple(own for own in (first, head) if own not in ("", self._stem(word)))

    def _part(self, word: str, start: int, end: int) -> str:
        """Its stem, if the vocabulary has it."""
        if _AFFIX.fullmatch(part := word[start:end]):
            return ""
        links = self._links if end < len(word) else ()
        forms = (part, *(part.removesuffix(link) for link in links if part.endswith(link)))
        stems = (self._stem(form) for form in forms)
        return next((s for s in stems if len(s) >= _SHORTEST_PART and s in self._stems), "")
