"""Find what a text denies, doubts, puts in the past or says of a relative.

This follows ConText (Harkema, Dowling, Thornblade and Chapman, 2009): a cue governs the words
after or before it, as far as the end of the sentence or a word that turns it, such as "but".
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lmtc_assist.text.cues import CUES
from lmtc_assist.text.words import base_language

NEGATED, HEDGED, HISTORICAL, FAMILY = KINDS = ("negated", "hedged", "historical", "family")
LEFT, RIGHT, BILATERAL = SIDES = ("left", "right", "bilateral")

_SIDE_ROLES = (*SIDES, "no side")
_REACH = {NEGATED: 120, HEDGED: 100, HISTORICAL: 200, FAMILY: 150}
"""In characters. It also keeps the work linear in a text with no punctuation."""
LONGEST_SCOPE = max(_REACH.values())
_REACH_BACK = 70
_LONGEST_ITEM = 4
"""More words than this between two commas are a clause, and no item of a list."""
_PUNCTUATION = r"[.!?;](?!\w)|\n|[,:](?!\d)|[()]"
_MARK_ROLES = {",": "comma", ":": "colon", "(": "open", ")": "close"}


class Scope(NamedTuple):
    """The stretch of text that a cue governs, in code points. The cue is not part of it."""

    kind: str
    start: int
    end: int
    cue: str = ""


class _Mark(NamedTuple):
    role: str
    start: int
    end: int


class _Phrases:
    """Finds the phrases of some roles in one pass over a text."""

    def __init__(self, roles: dict[str, str], also: str = "(?!)") -> None:
        listed = [(p, role) for role, phrases in roles.items() for p in phrases.split("; ")]
        listed.sort(key=lambda pair: (pair[1] not in ("pseudo", "no side"), -pair[0].count(" ")))
        # Lines may be wrapped in the middle of a phrase.
        spaced = [(re.sub(r"(?<!\[) ", r"(?:\\s{1,3})", p), role) for p, role in listed]
        self._roles = [(re.compile(phrase), role) for phrase, role in spaced]
        # With no groups and no case folding, most phrases are passed over by their first letter.
        words = "|".join(phrase for phrase, _ in spaced)
        self._pattern = re.compile(rf"(?:(?<![\w-])(?=\w)|(?=,))(?:{words})(?!\w)|{also}")
        self._role = lru_cache(maxsize=4096)(self._find_role)

    def _find_role(self, phrase: str) -> str:
        roles = (role for pattern, role in self._roles if pattern.fullmatch(phrase))
        return next(roles, _MARK_ROLES.get(phrase, "end"))

    def marks(self, text: str) -> Iterator[_Mark]:
        # The lower case of this one letter is two code points, which would shift every offset.
        for match in self._pattern.finditer(text.replace("İ", "i").lower()):
            start, end = match.span()
            if match[0] != "\n" or not text[end : end + 1].islower():
                yield _Mark(self._role(match[0]), start, end)


@cache
def _phrases(language: str, of_sides: bool) -> _Phrases | None:
    if (roles := CUES.get(base_language(language))) is None:
        return None
    chosen = {role: listed for role, listed in roles.items() if (role in _SIDE_ROLES) == of_sides}
    return _Phrases(chosen) if of_sides else _Phrases(chosen, _PUNCTUATION)


def scopes(text: str, language: str) -> list[Scope]:
    """Every cue's scope, in the order of the cues. Scopes may overlap.

    A language with no cues gives none.
    """
    if (phrases := _phrases(language, False)) is None:
        return []
    marks, found = list(phrases.marks(text)), []
    for at, cue in enumerate(marks):
        kind = cue.role.lstrip("<>").removesuffix(" list")
        if kind not in KINDS:
            continue
        back = cue.role.startswith("<")
        end = cue.end if back and ">" not in cue.role else _end(text, marks, at, kind)
        # "Fever and negative cultures" denies only what follows; "cultures negative", the rest.
        if kind == NEGATED and text[cue.end : end].strip():
            back = False
        spans = (_start(text, marks, at) if back else cue.start, cue.start), (cue.end, end)
        words = text[cue.start : cue.end]
        found += [Scope(kind, a, b, words) for a, b in spans if text[a:b].strip()]
    return found


def sides(text: str, language: str) -> list[Scope]:
    """The words that state a side of the body, each as a scope of its own kind."""
    if (phrases := _phrases(language, True)) is None:
        return []
    return [Scope(*mark) for mark in phrases.marks(text) if mark.role in SIDES]


def _end(text: str, marks: Sequence[_Mark], at: int, kind: str) -> int:
    """Where the scope after a cue ends."""
    cue = marks[at]
    limit = _whole_words(text, cue.end, cue.end + _REACH[kind])
    narrow, lists = kind in (NEGATED, HEDGED), cue.role.endswith("list")
    # "No fever, cough or pain" denies all three, but "no allergies, diabetic" only the first.
    unclosed: int | None = None
    item, depth = cue.end, 0
    for mark in marks[at + 1 : at + _REACH[kind]]:
        if mark.start >= limit:
            break
        depth += (mark.role == "open") - (mark.role == "close")
        if mark.role == "with":
            continue
        if item != cue.end and narrow and not _is_item(text[item : mark.start]):
            return item - 1 if unclosed is None else unclosed
        if mark.role == "colon" and not text[cue.end : mark.start].strip():
            continue
        if depth < 0 or _closes(mark.role, kind) or (narrow and mark.role == "and" and not lists):
            limit = mark.start
            break
        if mark.role == "comma":
            item = mark.end
            if narrow and not lists and unclosed is None:
                unclosed = mark.start
        elif mark.role == "or" or (mark.role == NEGATED and text[item : mark.start].strip()):
            unclosed, item = None, cue.end
    return limit if unclosed is None else unclosed


def _closes(role: str, kind: str) -> bool:
    if kind in (NEGATED, HEDGED):
        return role in ("end", "clause", "colon")
    return role == "end" or (kind == HISTORICAL and role in ("clause", FAMILY))


def _start(text: str, marks: Sequence[_Mark], at: int) -> int:
    """Where the scope before a cue starts."""
    cue = marks[at]
    limit = max(0, cue.start - _REACH_BACK)
    item = cue.start
    listed = False
    for mark in reversed(marks[max(0, at - _REACH_BACK) : at]):
        if mark.end <= limit:
            break
        words = text[mark.end : item]
        if mark.role in ("and", "or"):
            # In "HIV and hepatitis negative" both are; in "had a fever and was negative", one.
            if not _is_item(words):
                return mark.end
            listed, item = True, mark.start
        elif mark.role == "comma" and listed and _is_item(words):
            item = mark.start
        elif mark.role not in ("pseudo", "close") and (words.strip() or mark.role != "colon"):
            return mark.end
    return max(limit, text.find(" ", limit, cue.start)) if limit else 0


def _is_item(words: str) -> bool:
    return len(words.split()) <= _LONGEST_ITEM


def _whole_words(text: str, start: int, end: int) -> int:
    """The last place up to `end` that cuts no word in two."""
    return len(text) if end >= len(text) else max(start, text.rfind(" ", start, end + 1))
