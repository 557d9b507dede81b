"""Cut a sentence or a wording into the words that are compared, with abbreviations expanded."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lmtc_assist.systems.icd10cm.lexicon.abbreviations import TOKEN, Abbreviations, Setting, choose
from lmtc_assist.systems.icd10cm.lexicon.starter import cue, language, listed
from lmtc_assist.text import stemmer
from lmtc_assist.text.layout import LIST_MARKER
from lmtc_assist.text.sides import BILATERAL, LEFT, RIGHT
from lmtc_assist.text.words import respell

_CLAUSE_END = re.compile(r"[,:;()\[\]=>→–—]|(?<!\bw)(?<!\d)/|\s-|-\s", re.IGNORECASE)
_GLUED = re.compile(r"([^\W\d]{2,})(\d[a-c]?)", re.IGNORECASE)
"""As in "CKD3b" and "stage4"."""
_ROMAN = re.compile(r"(i{1,3}|iv|v)([a-c]?)")
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_CONJUNCTIONS = ("and", "or")
_ABBREVIATION = "*"
"""Stands for one as the word before another."""
_BEFORE_AN_ITEM = ("", "and", "or", "of", "has", "had", _ABBREVIATION)
_AFTER_AN_ITEM = ("", "and", "or", "on", "with", "w", "s", "in")
_CLOSE, _NEAR, _FAR = 2.0, 1.0, 0.4


class Word(NamedTuple):
    key: str
    """Its stem, or the first of its synonyms."""
    written: str
    """As the text or the expansion has it."""
    start: int
    end: int
    position: int
    """The words of one abbreviation share it. Function words have none."""
    clause: int
    before: str = ""
    """The word before it, which says whether a number is a stage or a type."""


@lru_cache(maxsize=100_000)
def key(word: str) -> str:
    """ "" for a word that is left out."""
    lower = respell(word)
    if lower in stemmer("en").function_words or lower in listed("ignored") | listed("numbering"):
        return ""
    lower = "positive" if lower == "+" else _american(lower)
    # The stemmer would take "tonsillitis" for "tonsils".
    return _synonyms().get(lower) or (
        lower if lower.endswith("itis") else stemmer("en").stem(lower)
    )


def _american(word: str) -> str:
    return word.replace("ae", "e").replace("oe", "e") if len(word) > 4 else word


@cache
def _synonyms() -> dict[str, str]:
    groups = (_american(group).split() for group in language()["synonyms"])
    return {word: group[0] for group in groups for word in group}


@cache
def _joined() -> dict[tuple[str, ...], str]:
    return {tuple(map(key, pair.split())): one for pair, one in language()["joined"].items()}


class Splitter:
    def __init__(self, abbreviations: Abbreviations, is_diagnosis: Callable[[str], bool]) -> None:
        self._abbreviations, self._is_diagnosis = abbreviations, is_diagnosis

    def keys(self, wording: str) -> frozenset[str]:
        return frozenset(word.key for word in self.split(wording, 0, len(wording)))

    def split(
        self,
        text: str,
        start: int,
        end: int,
        in_list: Callable[[int], bool] = lambda _place: False,
        in_capitals: bool = False,
    ) -> list[Word]:
        """Of one sentence. `in_list` says whether diagnoses are listed at a place."""
        if (marker := LIST_MARKER.match(text, start, end)) and text[start].isdigit():
            start = marker.end() - 1
        tokens = list(self._tokens(text, start, end))
        words: list[Word] = []
        at = position = clause = 0
        before = ""
        while at < len(tokens):
            if _ends_a_clause(text, tokens, at - 1):
                clause, before = clause + 1, ""
            if (
                words
                and words[-1].key[0].isdigit()
                and (later := cue("restaged").match(text, tokens[at].start(), end))
            ):
                earlier = words.pop()  # The later stage takes its place.
                position, clause = earlier.position, earlier.clause
                at = bisect_left(tokens, later.end(), key=lambda token: token.start())
            count, senses = self._abbreviations.at(text, tokens, at)
            span = tokens[at].start(), tokens[at + count - 1].end()
            following = (
                "" if _ends_a_clause(text, tokens, at + count - 1) else tokens[at + count][0]
            )
            sense, numeral = None, _numeral(tokens[at][0], before, following)
            if senses and numeral == tokens[at][0]:
                is_item = before in _BEFORE_AN_ITEM and following.lower() in _AFTER_AN_ITEM
                nearness = _nearness(text, tokens, at) if senses[0].context else {}
                listed_here = is_item and in_list(span[0])
                setting = Setting(nearness, listed_here, in_capitals, before[:1].isdigit())
                sense = choose(text[slice(*span)], senses, setting, self._is_diagnosis)
            if not sense:
                count, span = 1, tokens[at].span()
            if before in listed("numbering") and numeral[0].isdigit():
                span = tokens[at - 1].start(), span[1]
            had = len(words)
            for piece in TOKEN.findall(sense.expansion) if sense else [numeral]:
                if not (piece[0].isdigit() and not sense and _is_amount(before, following)):
                    _add(words, Word(key(piece), piece, *span, position, clause, before))
                before = piece.lower()
            position += len(words) > had or before in _CONJUNCTIONS
            before, at = (
                _ABBREVIATION if sense and before not in listed("lettered") else before,
                at + count,
            )
        return words

    def _tokens(self, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
        senses = self._abbreviations.senses
        for token in TOKEN.finditer(text, start, end):
            glued = None if token[0].isalpha() else _GLUED.fullmatch(token[0])
            name = glued[1] if glued and not senses(token[0]) else ""
            if senses(name) or name.lower() in listed("numbering"):
                yield from TOKEN.finditer(text, token.start(), token.start() + len(name))
                yield from TOKEN.finditer(text, token.start() + len(name), token.end())
            else:
                yield token


def _numeral(word: str, before: str, following: str) -> str:
    """In Arabic digits. "CKD IV" has a stage, but "PNA IV antibiotics" does not."""
    roman = _ROMAN.fullmatch(word.lower())
    after_name = (
        before == _ABBREVIATION and word[0].isupper() and (word not in ("I", "IV") or not following)
    )
    if roman and (after_name or before in listed("numbering") or before in ("diabetes", "disease")):
        return _NUMERALS[roman[1]] + roman[2] if word != "I" or before != "disease" else word
    return word


def _is_amount(before: str, following: str) -> bool:
    """Of a number."""
    is_unit = following.lower() in listed("units")
    return is_unit and before not in listed("numbering")


def _ends_a_clause(text: str, tokens: Sequence[re.Match[str]], at: int) -> bool:
    if not 0 <= at < len(tokens) - 1:
        return True
    return _CLAUSE_END.search(text, tokens[at].end(), tokens[at + 1].start()) is not None


def _add(words: list[Word], word: Word) -> None:
    if word.written in ("a", "A") and word.before in listed("lettered"):
        word = word._replace(key="a")
    if not word.key:
        return
    if words and words[-1].clause == word.clause:
        last = words[-1]
        if last.key == "non":
            word = word._replace(key=key(f"non{word.written}"), start=words.pop().start)
        elif one := _joined().get((last.key, word.key)):
            words[-1] = last._replace(key=one, written=one, end=word.end)
            return
        elif {last.key, word.key} == {LEFT, RIGHT}:
            words.append(word._replace(key=BILATERAL))
    words.append(word)
    if word.key == BILATERAL:  # Where there is no code for both sides, each side's is wanted.
        words += (word._replace(key=side) for side in (RIGHT, LEFT))


def _nearness(text: str, tokens: Sequence[re.Match[str]], at: int) -> dict[str, float]:
    around = text[max(0, tokens[0].start() - 100) : tokens[-1].end() + 100]
    found = dict.fromkeys(TOKEN.findall(around.lower()), _FAR)
    found |= dict.fromkeys((token[0].lower() for token in tokens), _NEAR)
    return found | dict.fromkeys((t[0].lower() for t in tokens[max(0, at - 2) : at + 3]), _CLOSE)
