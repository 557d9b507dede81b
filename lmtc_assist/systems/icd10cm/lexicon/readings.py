"""Describe all that a note says of one code: how closely, where, and of what kind it is."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log

from lmtc_assist.systems.icd10cm.lexicon import context
from lmtc_assist.systems.icd10cm.lexicon.matching import NAME_TIER, Match
from lmtc_assist.systems.icd10cm.lexicon.starter import ACUTE, CHRONIC, DRUG, STATUS, SYMPTOM, cue
from lmtc_assist.systems.icd10cm.lexicon.words import Word
from lmtc_assist.systems.lexicon import Reading, Statement
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.qualifiers import FAMILY, HEDGED, HISTORICAL

FEATURES = (
    "tier",  # 0 for the commonest codes, and 1 for the least common in the lexicon
    "named",  # only a title or an index entry matches, and no wording of the lexicon
    "named_word",  # ... and that is a single word
    "named_in_note",  # the first, in a text with a clinical note's headings or shorthand
    "length",  # log of the number of its words
    "gap",  # other words among them
    "crossed",  # they reach across a comma
    "added",  # the wording is for a second code
    "beaten",  # a longer, more specific or combination code has its words
    "repeats",  # log of the number of sentences that state it
    "diagnoses",  # it stands in the diagnoses, the assessment or a problem list
    "unlisted",  # the note has diagnoses, and this is not among them, nor in the course
    "unlisted_symptom",  # it has diagnoses, and this is a symptom that is not among them
    "acute",
    "symptom",
    "symptom_in_note",  # ... in such a text
    "status",
    "status_in_note",  # a status or a drug, in such a text
    "drug",
    "past",  # an acute condition or a symptom that is only history, or a chronic one that ended
    "hedged",
    "relative",  # it is said of a relative
    "family_history",  # it is the code for that
    "incidental",  # "stroke prophylaxis", "risk of falls", or a drug that is not taken
)

_BRIEF = 50
_SHORTHAND = 0.06
"""A text with no heading is a clinical note if it has so few words, or such a share of them
are abbreviations."""
_AROUND = 40
_CLAUSE = re.compile(r"[^,;:\n.]*")


def is_note(text: AnalyzedText, sentences: Sequence[Sequence[Word]]) -> bool:
    """A case report in full sentences has other codes than a note: its symptoms, and no status."""
    written = {word.start: word for words in sentences for word in words}.values()
    expanded = sum(text.normal[word.start : word.end] != word.written for word in written)
    return bool(text.sections) or len(written) < _BRIEF or expanded > _SHORTHAND * len(written)


def reading(matches: Sequence[Match], text: AnalyzedText, in_note: bool) -> Reading:
    """Of one code. Its values come from the best kind of match that it has."""
    standing = [(m.absent, m.beaten_by is not None, _is_incidental(m, text)) for m in matches]
    _, beaten, incidental = best = min(standing)
    ranked = sorted(zip(standing, matches, strict=True), key=lambda p: (p[0], _order(p[1], text)))
    own = [match for level, match in ranked if level == best]
    closest = min(own, key=lambda m: (m.wording.tier == NAME_TIER, m.crossed + m.gap, -m.merit))
    wording, sections = closest.wording, {text.section_at(m.words[0].start) for m in own}
    headings = {section.kind for section in text.sections}
    unlisted = "diagnoses" in headings and sections.isdisjoint(("diagnoses", "course"))
    values = {
        "tier": (min(max(wording.tier, 1), 3) - 1) / 2,
        "named": wording.tier == NAME_TIER,
        "named_word": wording.tier == NAME_TIER and len(wording.keys) == 1,
        "named_in_note": wording.tier == NAME_TIER and in_note,
        "length": log(len(wording.keys)),
        "gap": closest.gap,
        "crossed": closest.crossed,
        "added": all(m.wording.added for m in own),
        "beaten": beaten,
        "repeats": log(len({text.sentence_at(m.words[0].start) for m in own})),
        "diagnoses": "diagnoses" in sections,
        "unlisted": unlisted and wording.kind not in (STATUS, DRUG),
        "unlisted_symptom": wording.kind == SYMPTOM and "diagnoses" in headings - sections,
        **{kind: wording.kind == kind for kind in (ACUTE, SYMPTOM, STATUS, DRUG)},
        "symptom_in_note": wording.kind == SYMPTOM and in_note,
        "status_in_note": wording.kind in (STATUS, DRUG) and in_note,
        "past": all(map(_is_past, own)),
        "hedged": all(HEDGED in m.qualifiers for m in own),
        "relative": all(FAMILY in m.qualifiers for m in own),
        "family_history": context.RELATIVE in wording.keys,
        "incidental": incidental,
    }
    statements = (
        Statement(_places(m.words), m.wording.text, m.qualifiers)
        for (_, lost, _), m in ranked
        if lost <= beaten or (m.beaten_by and m.beaten_by.wording.code == wording.code)
    )
    return Reading(
        list(statements), {name: float(value) for name, value in values.items() if value}
    )


def _places(words: Sequence[Word]) -> tuple[tuple[int, int], ...]:
    """Words with only function words between them are one: "acute on chronic"."""
    places = [(words[0].start, words[0].end)]
    for last, word in pairwise(words):
        if word.clause == last.clause and word.position <= last.position + 1:
            places[-1] = places[-1][0], word.end
        else:
            places.append((word.start, word.end))
    return tuple(places)


def _order(match: Match, text: AnalyzedText) -> tuple[bool, bool, float]:
    """Sorts the best evidence first."""
    is_listed = text.section_at(match.words[0].start) == "diagnoses"
    return not is_listed, match.wording.tier == NAME_TIER, -match.merit


def _is_past(match: Match) -> bool:
    if match.wording.kind == STATUS or context.HISTORY in match.wording.keys:
        return False
    lasts = match.wording.kind in (CHRONIC, DRUG) and context.ENDED not in match.implied
    return HISTORICAL in match.qualifiers and not lasts


def _is_incidental(match: Match, text: AnalyzedText) -> bool:
    start, end, kind = match.words[0].start, match.words[-1].end, match.wording.kind
    before = text.normal[max(0, start - _AROUND) : start]
    if kind == STATUS:
        return False
    if context.ALLERGY in match.implied - match.wording.keys:
        return True
    if kind == DRUG:
        sides = _CLAUSE.match(before[::-1]), _CLAUSE.match(text.normal, end, end + _AROUND)
        clause = " ".join(found[0][::step] for found, step in zip(sides, (-1, 1)) if found)  # noqa: B905
        return cue("stopped").search(clause) is not None
    return bool(
        cue("incidental_before").search(before) or cue("incidental_after").match(text.normal, end)
    )
