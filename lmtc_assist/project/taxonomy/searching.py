"""Find concepts by what someone types."""

from collections.abc import Sequence
from typing import NamedTuple

from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import concepts
from lmtc_assist.store.concepts import Hit
from lmtc_assist.store.search import query_words
from lmtc_assist.systems.lexicon import Fit
from lmtc_assist.taxonomy import Concept

_FEW = 3
_LONGEST_WORDING = 200


class PhraseHits(NamedTuple):
    """The concepts that learned phrases give for a search, each list with its best first."""

    marked: Sequence[Hit] = ()
    guessed: Sequence[Hit] = ()
    begun: Sequence[Hit] = ()
    """By a marked phrase that only begins as typed."""


NO_PHRASES = PhraseHits()


def search_concepts(
    data: ProjectData, typed: str, limit: int, phrases: PhraseHits = NO_PHRASES
) -> list[Hit]:
    taxonomy, words = data.release.taxonomy, query_words(typed)
    hits = [hit for hit in _named(data, typed) if not taxonomy[hit.concept].retired]
    if not any(phrases):
        return hits[:limit]
    # One stray mark must not displace the concept whose very label or code was typed.
    meant = [hit for hit in hits[:limit] if _is_called(taxonomy[hit.concept], words)]
    named = [hit for hit in hits[:limit] if query_words(hit.term) == words]
    exact = (*meant, *phrases.marked, *named, *phrases.guessed[:_FEW])
    found: dict[str, Hit] = {}
    for hit in (*exact, *hits[:_FEW], *phrases.begun[:_FEW], *hits, *phrases.begun):
        found.setdefault(hit.concept, hit)
    found |= {hit.concept: hit for hit in named}
    return list(found.values())[:limit]


def _named(data: ProjectData, typed: str) -> list[Hit]:
    """A lexicon knows which concepts are common and what abbreviations mean, so its hits lead."""
    lexicon = data.lexicon if len(typed) <= _LONGEST_WORDING else None
    spellings = [typed, *(lexicon.expansions(typed) if lexicon else ())]
    with data.store.read() as db:
        as_typed, *expanded = (concepts.search(db, own, data.language) for own in spellings)
    if lexicon is None:
        return as_typed
    taxonomy, words = data.release.taxonomy, query_words(typed)
    worded = [(Hit(concept, wording), fit) for concept, wording, fit in lexicon.search(typed)]
    whole, begun, within = ([hit for hit, fit in worded if fit is own] for own in Fit)
    coded = [hit for hit in as_typed if _has_code(taxonomy[hit.concept], words)]
    titled = [hit for hit in as_typed if query_words(taxonomy[hit.concept].label) == words]
    spelled_out = [hit for hits in expanded for hit in hits]
    found: dict[str, Hit] = {}
    for hit in (*coded, *whole, *titled, *begun, *spelled_out[:_FEW], *as_typed[:_FEW], *within):
        found.setdefault(hit.concept, hit)
    for hit in (*spelled_out, *as_typed):
        found.setdefault(hit.concept, hit)
    return list(found.values())


def _has_code(concept: Concept, words: list[str]) -> bool:
    """Whether its code begins as typed, with a digit: "i1" is a code, and "i" may be a word."""
    typed = "".join(words)
    return not typed.isalpha() and "".join(query_words(concept.notation)).startswith(typed or " ")


def _is_called(concept: Concept, words: list[str]) -> bool:
    codes = ("".join(query_words(code)) for code in (concept.id, concept.notation))
    return query_words(concept.label) == words or "".join(words) in codes
