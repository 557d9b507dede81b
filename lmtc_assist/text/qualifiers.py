"""Find what a text denies, doubts, puts in the past or says of a relative.

This follows ConText (Harkema, Dowling, Thornblade and Chapman, 2009): a cue governs the words
after or before it, as far as the end of the sentence or a word that turns it, such as "but".
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import merge
from itertools import takewhile
from typing import NamedTuple

from lmtc_assist.text.cues import Mark, cues
from lmtc_assist.text.sections import Section

NEGATED, HEDGED, HISTORICAL, FAMILY = KINDS = ("negated", "hedged", "historical", "family")

_SECTIONS = {"family": FAMILY, "past": HISTORICAL, "differential": HEDGED, "negatives": NEGATED}
_DENIALS = (NEGATED, "negated series")
_ANSWERS = ("answer no", "answer yes")
_REACH = {NEGATED: 120, HEDGED: 100, HISTORICAL: 200, FAMILY: 150}
"""In characters. It also keeps the work linear in a text with no punctuation."""
_REACH_BACK = 70
_AROUND = 8
_LONGEST_ITEM = 4
"""More words than this between two commas are a clause, and no item of a list."""


class Scope(NamedTuple):
    """The stretch of text that a cue governs. The cue is not part of it."""

    kind: str
    start: int
    end: int
    cue: tuple[int, int] = (0, 0)


def scopes(
    text: str,
    sentences: Iterable[tuple[int, int]],
    language: str,
    section_at: Callable[[int], str] = lambda _place: "",
) -> list[Scope]:
    """Every cue's scope, in the order of the cues. Scopes may overlap."""
    marks, found = _marks(text, sentences, language), []
    for at, cue in enumerate(marks):
        if cue.role.endswith("series") and _is_among_diagnoses(marks, at, section_at(cue.start)):
            marks[at] = cue._replace(role=NEGATED)
        kind = NEGATED if cue.role == "answer no" else cue.role.lstrip("<>").partition(" ")[0]
        if kind not in KINDS:
            continue
        if cue.role == "answer no":
            start, end = _field_start(marks, at), cue.end
        else:
            back = cue.role.startswith("<")
            end = cue.end if back and ">" not in cue.role else _end(text, marks, at, kind)
            # "Fever and negative cultures" denies only what follows; "cultures negative", the rest.
            if kind == NEGATED and text[cue.end : end].strip(" .!?;"):
                back = False
            start = _start(text, marks, at) if back else cue.start
        spans = (start, cue.start), (cue.end, end)
        found += [Scope(kind, a, b, cue[1:]) for a, b in spans if text[a:b].strip(" .!?;")]
    return found


def section_scopes(sections: Iterable[Section]) -> list[Scope]:
    return [Scope(_SECTIONS[s.kind], s.start, s.end) for s in sections if s.kind in _SECTIONS]


def _marks(text: str, sentences: Iterable[tuple[int, int]], language: str) -> list[Mark]:
    """The cues and the punctuation, with the end of each sentence that no cue runs through."""
    ends = (Mark("end", end, end) for _, end in sentences)
    marks: list[Mark] = []
    for mark in merge(ends, cues(language).context.marks(text), key=lambda mark: mark.start):
        around = text[max(0, mark.start - _AROUND) : mark.end + _AROUND]
        if mark.role == "clause" and text[mark.start : mark.end].isupper() and not around.isupper():
            continue  # "No HE" denies hepatic encephalopathy.
        if not marks or mark.start >= marks[-1].end:
            marks.append(mark)
    return marks


def _field_start(marks: Sequence[Mark], at: int) -> int:
    """Where the name before an answer starts: "Fever, chills or cough: no" denies all three."""
    limit = max(0, marks[at].start - _REACH_BACK)
    comma = 0
    for mark in reversed(marks[max(0, at - _REACH_BACK) : at]):
        if mark.role == "comma":
            comma = comma or mark.end
        if mark.role in ("end", *_ANSWERS):
            return max(limit, mark.end)
        if mark.role == "colon":  # The value of the field before it ends at the last comma.
            return max(limit, mark.end, comma)
    return limit


def _is_among_diagnoses(marks: Sequence[Mark], at: int, section: str) -> bool:
    """In "PMH: CAD, no stents, gout" the list goes on with what the patient has."""
    earlier = reversed(marks[max(0, at - _REACH_BACK) : at])
    roles = {mark.role for mark in takewhile(lambda mark: mark.role != "end", earlier)}
    return "comma" in roles and (section in ("past", "diagnoses") or HISTORICAL in roles)


def _end(text: str, marks: Sequence[Mark], at: int, kind: str) -> int:
    """Where the scope after a cue ends."""
    cue = marks[at]
    limit = _whole_words(text, cue.end, cue.end + _REACH[kind])
    narrow, lists = kind in (NEGATED, HEDGED), cue.role.endswith("list")
    series, following = cue.role.endswith("series"), marks[at + 1 : at + _REACH[kind]]
    # "Not in pain, cough or distress" denies all three, but "not in pain, diabetic" only the first.
    unclosed: int | None = None
    item, depth, commas = cue.end, 0, 0
    for number, mark in enumerate(following):
        if mark.start > limit:
            break
        depth += (mark.role == "open") - (mark.role == "close")
        words = text[item : mark.start].split()
        if cue.role.endswith("item") and mark.role in ("with", "and", "comma", "open"):
            return mark.start
        if mark.role == "with":  # "No meds for gout", but "no pain with walking, fever or cough".
            if kind == NEGATED and words and not lists and not _has_more_items(following, number):
                return mark.start if unclosed is None else unclosed
            continue
        if item != cue.end and narrow and len(words) > _LONGEST_ITEM:
            return item - 1 if unclosed is None else unclosed
        if mark.role == "colon" and not text[cue.end : mark.start].strip():
            continue
        if depth < 0 or _closes(mark.role, kind) or (narrow and mark.role == "and" and not lists):
            # "No fever, chills." denies both, and "no fever, chills, gout stable" not the gout.
            if item != cue.end and series and mark.start == mark.end and len(words) < _LONGEST_ITEM:
                return mark.start
            if item != cue.end and lists and mark.role == "predicate":
                return item - 1
            limit = mark.start
            break
        if mark.role == "comma":
            item, commas = mark.end, commas + 1
            lists |= series and commas > 1
            if lists:
                unclosed = None
            elif narrow and unclosed is None:
                unclosed = mark.start
        elif mark.role == "and" and item != cue.end:
            item = mark.end
        elif mark.role == "or" or (mark.role in _DENIALS and words):
            unclosed, item = None, cue.end
    return limit if unclosed is None else unclosed


def _has_more_items(marks: Sequence[Mark], at: int) -> bool:
    rest = takewhile(lambda mark: mark.role != "end", marks[at:])
    return any(mark.role in ("comma", "or") for mark in rest)


def _closes(role: str, kind: str) -> bool:
    if kind in (NEGATED, HEDGED):
        return role in ("end", "clause", "predicate", "colon", *_ANSWERS)
    if kind == FAMILY:
        return role in ("end", "colon")
    return role in ("end", "clause", FAMILY)


def _start(text: str, marks: Sequence[Mark], at: int) -> int:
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
