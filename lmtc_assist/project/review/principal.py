"""Propose which of a document's labels is the principal one, by where its text names each."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum

from lmtc_assist.documents import Document, Mark
from lmtc_assist.project.review.headings import Heading
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.systems import CodeSystem
from lmtc_assist.systems.base import Precedence, Priority
from lmtc_assist.text.qualifiers import HISTORICAL
from lmtc_assist.text.sections import OTHER

_Extent = tuple[bool, int, int]
"""Sorts words as they are read, the title first."""


class _Place(IntEnum):
    """Where a label is named, the most telling first."""

    MAIN_DIAGNOSIS = 0
    FINAL_DIAGNOSES = 1
    DIAGNOSES = 2
    PROBLEMS = 3
    """An item of a list under no such heading, or a sentence that gives the impression."""
    NARRATIVE = 4
    """The reason for the visit, the course, or text under no heading."""
    ELSEWHERE = 5
    NOWHERE = 6


_DIAGNOSES = (
    (re.compile(r"se[ck][ou]nd|other|chronic|neben|neven", re.IGNORECASE), _Place.ELSEWHERE),
    (re.compile(r"principal|prim[aä]|haupt|hoofd", re.IGNORECASE), _Place.MAIN_DIAGNOSIS),
    (re.compile(r"final|discharge|d/c|post-?op|alta", re.IGNORECASE), _Place.FINAL_DIAGNOSES),
)
"""These tell apart the headings that the cues of any language list as diagnoses."""
_NARRATIVE = (OTHER, "present", "course")
_BY_PROBLEM = (OTHER, "course", "plan")
_OPENS_A_PROBLEM = re.compile(
    r"(?:^ *(?:#|\d{1,2}[.)]\s|dx\b)|\b(?:impression|assessment|diagnosis) is\b)[^.:;\n]*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_NEAR = 100
"""How many characters before some words are read for that."""


def propose_principal(
    system: CodeSystem,
    document: Document,
    headings: Sequence[Heading],
    mentions: Callable[[str], Iterable[Mention]],
) -> str | None:
    """None if the code system lets no label come first. `mentions` gives those of a label."""
    taxonomy = system.taxonomy
    labels = [c for c in document.accepted if c in taxonomy and taxonomy[c].offered]
    precedence = system.precedence(labels)

    def order(label: str) -> tuple[object, ...]:
        priority, _, is_combination = precedence[label]
        place, at = _first_named(document, headings, label, mentions(label))
        # A list of diagnoses is in its author's order. A narrative opens with the old conditions.
        within = (at, priority) if place < _Place.NARRATIVE else (priority, at)
        by_kind = priority != Priority.ALWAYS_FIRST, priority == Priority.STATUS
        return by_kind, place, within, is_combination

    def may_lead(label: str) -> bool:
        found = system.warnings(labels, label)
        return all(system.kind_of(finding).remedy != "reorder" for finding in found)

    ranked = sorted(labels, key=order)
    led = (own for label in ranked for own in _leaders_first(label, ranked, precedence))
    return next(filter(may_lead, dict.fromkeys(led)), None)


def _first_named(
    document: Document, headings: Sequence[Heading], label: str, mentions: Iterable[Mention]
) -> tuple[_Place, _Extent]:
    """By its curator's marks and its affirmed mentions. Parts of a name count only if alone."""
    affirmed = [mention for mention in mentions if mention.spans and not mention.absent]
    marked = [mark for mark in document.marks if mark.concept == label and not mark.suggested]
    whole = [mention for mention in affirmed if mention.whole]
    found = [(_place(document, headings, mark), _extent(mark)) for mark in marked]
    for mention in whole if whole or marked else affirmed:
        place = _place(document, headings, mention.mark)
        is_past = place == _Place.NARRATIVE and HISTORICAL in mention.qualifiers
        found.append((_Place.ELSEWHERE if is_past else place, _extent(mention.mark)))
    return min(found, default=(_Place.NOWHERE, (True, 0, 0)))


def _extent(words: Mark) -> _Extent:
    return words.field == "text", words.spans[0][0], words.spans[-1][1]


def _place(document: Document, headings: Sequence[Heading], words: Mark) -> _Place:
    if words.field == "title":
        return _Place.NARRATIVE
    start = words.spans[0][0]
    at = bisect_right(headings, start, key=lambda heading: heading.start)
    heading = headings[at - 1] if at and start < headings[at - 1].section_end else None
    if heading and heading.kind == "diagnoses":
        named = (place for said, place in _DIAGNOSES if said.search(heading.words(document)))
        return next(named, _Place.DIAGNOSES)
    kind = heading.kind if heading else OTHER
    if kind in _BY_PROBLEM and _OPENS_A_PROBLEM.search(document.text, max(0, start - _NEAR), start):
        return _Place.PROBLEMS
    return _Place.NARRATIVE if kind in _NARRATIVE else _Place.ELSEWHERE


def _leaders_first(
    label: str, ranked: Sequence[str], precedence: Mapping[str, Precedence]
) -> list[str]:
    """The label, after the best of those that lead it, and so on up."""
    chain = [label]
    while leaders := [c for c in ranked if c in precedence[chain[0]].led_by and c not in chain]:
        chain.insert(0, leaders[0])
    return chain
