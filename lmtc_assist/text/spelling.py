"""Find words that are spelled nearly alike: misspellings, regional forms and cognates."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.cache import Tables

_RULES = [
    (re.compile(pattern, re.MULTILINE), plain)
    for pattern, plain in (
        ("ph", "f"),
        ("ch|k|qu", "c"),
        ("y", "i"),
        ("[ao]e", "e"),
        ("h", ""),
        ("^e(?=s[cfpt])", ""),
        ("ti(?=[ao])", "ci"),
        ("nm", "m"),
        ("z", "s"),
        ("ou", "o"),
        (r"(.)\1", r"\1"),
        ("(?<=....)(?:is|us|um|ic|al|[aeios])$", ""),
    )
]
"""The ways in which European languages differ in writing Greek and Latin words, in order."""

_OPPOSITES = re.compile("iper|ipo|int[er]r?|e[xs]tra|m[ai]cro|bradi|taci|endo|exo")


def are_opposites(skeleton: str, other: str) -> bool:
    """Whether two words begin with different ones of hyper-, hypo-, intra-, extra- and the like."""
    one, two = _OPPOSITES.match(skeleton), _OPPOSITES.match(other)
    return bool(one and two and one[0] != two[0])


def skeletons(stems: Sequence[str]) -> list[str]:
    """One form for "haemorrhag", "hemorrhag" and "hemorragi"."""
    lines = "\n".join(stems)
    for pattern, plain in _RULES:
        lines = pattern.sub(plain, lines)
    return lines.split("\n") if stems else []


class Trigrams:
    """A vocabulary of stems, as the letter trigrams of their skeletons."""

    def __init__(self, tables: Tables) -> None:
        """`tables` is what `build` gave."""
        self.skeletons: list[str] = tables["skeletons"]
        self._numbers: dict[str, int] = tables["numbers"]
        self.by_trigram: sparse.csr_array = tables["by_trigram"]
        """(trigrams, stems), with columns of length 1."""

    @staticmethod
    def build(stems: Sequence[str]) -> Tables:
        plain, numbers = skeletons(stems), dict[str, int]()
        lists = [[numbers.setdefault(t, len(numbers)) for t in _trigrams(own)] for own in plain]
        lengths = np.array(list(map(len, lists)), np.intp)
        cells = np.array([n for own in lists for n in own], np.int32)
        weights = np.repeat(lengths**-0.5, lengths).astype(np.float32)
        shape = len(lists), len(numbers)
        by_stem = sparse.csr_array((weights, cells, np.r_[0, lengths.cumsum()]), shape)
        return {"skeletons": plain, "numbers": numbers, "by_trigram": by_stem.T.tocsr()}

    def vector(self, skeleton: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The rows and weights whose sum is a skeleton's cosine with each stem."""
        own = _trigrams(skeleton)
        rows = np.array([self._numbers[t] for t in own if t in self._numbers], np.intp)
        return rows, np.full(len(rows), len(own) ** -0.5, np.float32)


def _trigrams(skeleton: str) -> list[str]:
    """The start counts twice, since endings differ most."""
    padded = f"^^{skeleton}$"
    return list(dict.fromkeys(padded[at : at + 3] for at in range(len(padded) - 2)))
