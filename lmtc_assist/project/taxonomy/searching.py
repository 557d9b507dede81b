"""Find concepts by what someone types."""

from collections.abc import Sequence
from typing import NamedTuple

from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import concepts
from lmtc_assist.store.concepts import Hit
from lmtc_assist.store.search import query_words
from lmtc_assist.taxonomy import Concept

_FEW = 3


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
    taxonomy = data.release.taxonomy
    with data.store.read() as db:
        hits = concepts.search(db, typed, data.language)
    hits = [hit for hit in hits if not taxonomy[hit.concept].retired]
    if not any(phrases):
        return hits[:limit]
    # One stray mark must not displace the concept whose very label or code was typed.
    words = query_words(typed)
    meant = [hit for hit in hits[:limit] if _is_called(taxonomy[hit.concept], words)]
    named = [hit for hit in hits[:limit] if query_words(hit.term) == words]
    exact = (*meant, *phrases.marked, *named, *phrases.guessed[:_FEW])
    found: dict[str, Hit] = {}
    for hit in (*exact, *hits[:_FEW], *phrases.begun[:_FEW], *hits, *phrases.begun):
        found.setdefault(hit.concept, hit)
    found |= {hit.concept: hit for hit in named}
    return list(found.values())[:limit]


def _is_called(concept: Concept, words: list[str]) -> bool:
    codes = ("".join(query_words(code)) for code in (concept.id, concept.notation))
    return query_words(concept.label) == words or "".join(words) in codes
