"""Tell abbreviations from ordinary words, by their capitals and their letters."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.text.words import stemmer

LONGEST = 6
_CONSONANTS = np.zeros(129, np.int32)
_CONSONANTS[[ord(letter) for letter in "bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ"]] = 1


def is_in_capitals(text: str) -> bool:
    return 2 * sum(map(str.isupper, opening := text[:1_000])) > len(opening)


def abbreviated(text: str, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Whether each word is short, and has no vowel or has a capital after its first letter."""
    points = np.frombuffer(f"{text} ".encode("utf-32-le", "surrogatepass"), np.uint32)

    def counts(kind: NDArray, firsts: NDArray[np.intp]) -> NDArray:
        total = np.append(0, kind.cumsum())
        return total[ends] - total[firsts]

    consonants, length = counts(_CONSONANTS[points.clip(max=128)], starts), ends - starts
    digits = counts((points >= ord("0")) & (points <= ord("9")), starts)
    found = (consonants >= 3) & (consonants + digits == length)
    if not is_in_capitals(text):
        found |= counts((points >= ord("A")) & (points <= ord("Z")), starts + 1) > 0
    return found & (length <= LONGEST)


def meaningful_function_words(text: str, language: str) -> Iterator[re.Match[str]]:
    """Those that are not used as such: "hepatitis A", "s/p", "a-fib", "severe AS"."""
    capitals = len(text.split(None, 1)) > 1 and is_in_capitals(text)
    return _pattern(language, capitals).finditer(text)


@cache
def _pattern(language: str, capitals: bool) -> re.Pattern[str]:
    """It begins with a plain class of characters, which the search can skip ahead to."""
    words = sorted(stemmer(language).function_words)
    letters = "".join(word for word in words if len(word) == 1)
    longer = [] if capitals else [word.upper() for word in words if len(word) > 1]
    endings = [f"(?<={word[0]}){word[1:]}" for word in longer]
    if letters:
        either = f"[{letters}{letters.upper()}]"
        endings += [rf"(?<={either})(?=[/-]\w)", rf"(?<=\w/{either})"]
        endings.append(rf"(?<=[^\s.!?:] [{letters.upper()}])")
    first = letters + letters.upper() + "".join(word[0] for word in longer)
    return re.compile(rf"[{first}](?<!\w.)(?:{'|'.join(endings)})\b" if first else "(?!)")
