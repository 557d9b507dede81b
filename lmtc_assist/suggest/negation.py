"""Find the words that a text denies, by cues in its language."""

import re
from collections import Counter
from functools import cache

from lmtc_assist.documents import Document
from lmtc_assist.text import analyzer

# For each language: the cues that deny what follows them, and what precedes them.
_CUES = {
    "en": (
        "no|not|nor|without|never|denie[sd]|absence of|negative for|rul(?:e|ed|ing) out|except",
        "negative|ruled out|absent|excluded",
    ),
    "es": (
        "no|ni|sin|nunca|niega|ausencia de|negativ[oa]s? para|descart(?:ar|a|ó|ando)|excepto",
        "negativ[oa]s?|descartad[oa]s?|ausentes?",
    ),
    "fr": ("pas|ni|sans|aucune?|jamais|absence d|sauf", "négati(?:f|ve)s?|absente?s?|exclue?s?"),
    "de": ("kein(?:e[mnrs]?)?|nicht|ohne|weder|nie|ausschluss", "negativ|ausgeschlossen|verneint"),
    "it": ("non|né|senza|nessun[oa]?|nega|assenza di", "negativ[aeio]|esclus[aeio]|assent[ei]"),
    "pt": ("não|nem|sem|nunca|nega|ausência de", "negativ[oa]s?|descartad[oa]s?|ausentes?"),
    "nl": ("geen|niet|zonder|noch|nooit", "negatief|uitgesloten|afwezig"),
}
_REACH = 70
_CLAUSE_END = re.compile(r"[.;!?\n]")


def denied_stems(document: Document, language: str) -> Counter[str]:
    """How often each stem is within reach of a cue, in the same clause.

    Whether that counts against a concept is for the ranker to learn: projects differ.
    """
    denied: Counter[str] = Counter()
    if (cues := _pattern(language)) is None:
        return denied
    text, words, done = document.text, analyzer(language), 0
    for cue in cues.finditer(text):
        if cue.lastgroup == "before":
            start = max(done, cue.end())
            scope = _CLAUSE_END.split(text[start : cue.end() + _REACH], maxsplit=1)[0]
            done = start + len(scope)
        else:
            scope = _CLAUSE_END.split(text[max(done, cue.start() - _REACH) : cue.start()])[-1]
            done = max(done, cue.end())
        denied.update(words.stems(scope))
    return denied


@cache
def _pattern(language: str) -> re.Pattern[str] | None:
    if (cues := _CUES.get(re.split(r"[-_]", language.lower())[0])) is None:
        return None
    return re.compile(rf"\b(?:(?P<before>{cues[0]})|(?P<after>{cues[1]}))\b", re.IGNORECASE)
