"""Tell which words are abbreviations, and in which of their senses."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from lmtc_assist.systems.icd10cm.lexicon.starter import Sense

TOKEN = re.compile(r"\d+(?:\.\d+)+|[^\W_]+|(?<=[^\W\d])\+")

_LONGEST = 4
"""In tokens, as in "N/V/D"."""
_WITHIN = re.compile(r"[-/&.']|\. | ")
_LISTED_DIAGNOSIS = 1.5


class Setting(NamedTuple):
    """What surrounds an abbreviation."""

    nearness: Mapping[str, float]
    """By lower-case word: how much it says about the sense."""
    in_list: bool = False
    """Whether it stands where diagnoses are listed."""
    in_capitals: bool = False
    """Whether the whole text is, so that letter case says nothing."""
    after_number: bool = False


class Abbreviations:
    def __init__(self, senses: Iterable[Sense]) -> None:
        self._senses: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
        for sense in senses:
            self._senses[key_of(sense.written)].append(sense)
        self._openings = {key[0] for key in self._senses if len(key) > 1}

    def senses(self, written: str) -> Sequence[Sense]:
        return self._senses.get(key_of(written), ())

    def at(self, text: str, tokens: Sequence[re.Match[str]], first: int) -> tuple[int, list[Sense]]:
        """How many tokens the abbreviation at one has, and its senses in any letter case."""
        word = tokens[first][0]
        if word.lower() in self._openings:
            for count in range(min(_LONGEST, len(tokens) - first), 1, -1):
                own = tokens[first : first + count]
                found = self._senses.get(tuple(token[0].lower() for token in own), [])
                written = text[own[0].start() : own[-1].end()]
                if found := [sense for sense in found if _is_joined_alike(written, sense.written)]:
                    return count, found
        if found := self._senses.get((word.lower(),), []):
            return 1, found
        is_plural = word[-1] == "s" and word[:-1].isupper() and len(word) > 2
        return 1, self._senses.get((word[:-1].lower(),), []) if is_plural else []


def key_of(written: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(written.lower()))


def choose(
    written: str, senses: Collection[Sense], setting: Setting, is_diagnosis: Callable[[str], bool]
) -> Sense | None:
    """The sense that the words around it favour, or None if it is rather an ordinary word."""

    def support(sense: Sense) -> float:
        return sum(setting.nearness.get(word, 0) for word in sense.context)

    def is_possible(sense: Sense) -> bool:
        as_listed = sense.written in (written, written.removesuffix("s"))
        if sense.is_word and sense.written.isupper():
            return as_listed and (not setting.in_capitals or setting.in_list or support(sense) > 0)
        if as_listed or len(written) > 2:
            return as_listed or not sense.is_word
        # Two letters in another case may be a unit or a title: "5 mm", "Ms. Lee".
        if setting.after_number or (len(written) > 1 and written.istitle() and len(senses) > 1):
            return False
        return not sense.is_word and (len(senses) == 1 or setting.in_list or support(sense) > 0)

    def weight(sense: Sense) -> float:
        listed = setting.in_list and is_diagnosis(sense.expansion)
        return support(sense) + _LISTED_DIAGNOSIS * listed

    possible = list(filter(is_possible, senses))
    return max(possible, key=weight) if len(possible) > 1 else next(iter(possible), None)


def _is_joined_alike(written: str, listed: str) -> bool:
    """ "C diff" is "C. diff", but "b l" is not "b/l"."""
    ours, theirs = TOKEN.split(written)[1:-1], TOKEN.split(listed)[1:-1]
    pairs = zip(ours, theirs, strict=True)
    return all(a == b or (b != "/" and a != "/" and _WITHIN.fullmatch(a)) for a, b in pairs)
