"""What the picker lists: search results, the concepts around one, or the alphabetic index."""

from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.filtering import matching
from lmtc_assist.project.review.index_rows import index_rows, index_status
from lmtc_assist.project.taxonomy.searching import NO_PHRASES, PhraseHits, search_concepts

_MOST_CHOICES = 100
_SEARCH_RESULTS = 25


def choices(cards: Cards, query: Card, phrases: PhraseHits = NO_PHRASES) -> Card:
    if query["mode"] == "index":
        return index_rows(cards, query)
    if query["mode"] == "index-status":
        return index_status(cards)
    typed = str(query.get("typed", ""))
    if query["mode"] in ("search", "words"):
        hits = search_concepts(cards.data, typed, _SEARCH_RESULTS, phrases)
        found = [
            cards.full(hit.concept) | {"term": hit.term, "learned": hit.learned} for hit in hits
        ]
        return {"token": query["token"], "cards": found, "more": 0}
    words = typed.casefold().split()
    ids = _around(cards, query["mode"], query["concept"], bool(words))
    if words:
        ids = matching(cards, ids, query["concept"], words)
    found = [cards.full(concept) for concept in ids[:_MOST_CHOICES]]
    return {"token": query["token"], "cards": found, "more": len(ids) - len(found)}


def _around(cards: Cards, mode: str, concept: str, filtered: bool) -> list[str]:
    taxonomy = cards.taxonomy
    if mode == "nearest":
        return [taxonomy[concept].id]
    if mode == "related":
        return cards.related(concept)
    if mode == "broader":
        above = [c for c in taxonomy.ancestors(concept) if taxonomy[c].offered]
        return sorted(above, key=lambda c: (-len(taxonomy.path(c)), c))
    if mode == "beside":
        siblings = (c for parent in taxonomy[concept].parents for c in taxonomy.children(parent))
        return [c for c in dict.fromkeys(siblings) if c != concept and not taxonomy[c].retired]
    children = [c for c in taxonomy.children(concept) if not taxonomy[c].retired]
    if not filtered:
        return children
    # Typing reaches every level below: a coder who knows the code need not walk to it.
    deeper = sorted(c for c in taxonomy.descendants(concept) if taxonomy[c].offered)
    below = dict.fromkeys(children + deeper)
    return [c for c in below if mode != "complete" or cards.system.completes(taxonomy[c])]
