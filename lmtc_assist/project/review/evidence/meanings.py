"""The concepts that some selected words may mean."""

import re
from collections.abc import Iterator
from enum import IntEnum

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.evidence.passages import is_learned
from lmtc_assist.project.taxonomy.searching import search_concepts
from lmtc_assist.suggest.engine import Request, Suggester

_CANDIDATES = 20
_LONGEST_ABBREVIATION = 4
_LEAST_COVERED = 0.6
"""Of the selected characters, for a name inside the selection to count as its meaning."""
_LEAST_WITHOUT_MENTION = 0.2
_SPAN = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


class _Fit(IntEnum):
    SAME = 0
    INSIDE = 1
    """The selection has all of the name, or the name all of the selection."""
    LOOSE = 2


def selected_words(document: Document, field: str, spans: str) -> str:
    """From offsets such as "4-9,20-26". The words themselves never travel in an address."""
    text = {"title": document.title, "text": document.text}.get(field, "")
    found = [_SPAN.fullmatch(span) for span in spans.split(",")]
    pieces = [text[int(m[1]) : int(m[2])] for m in found if m and int(m[2]) <= len(text)]
    if len(pieces) < len(found) or not all(pieces):
        raise UserError(f"{document.id} has no such words.")
    return " ".join(" ".join(pieces).split())


def meanings(cards: Cards, suggester: Suggester | None, words: Document) -> list[Card]:
    """Closest first, for a document of just those words. With no suggester, by search alone."""
    found = [*(_suggested(suggester, words) if suggester else ()), *_searched(cards, words.text)]
    best: dict[str, Card] = {}
    for fit, concept, why in sorted(found, key=lambda meaning: meaning[0]):
        best.setdefault(concept, why | {"fit": fit.name.lower()})
    return [cards.full(concept) | why for concept, why in list(best.items())[:_CANDIDATES]]


def _suggested(suggester: Suggester, words: Document) -> Iterator[tuple[_Fit, str, Card]]:
    # Apart, or each selection would push a prepared document out of the suggester's memory.
    (found,) = suggester.apart().suggest([words], Request(_CANDIDATES))
    for suggestion in found:
        mentions = suggestion.evidence.mentions if suggestion.evidence else ()
        for mention in mentions:
            covered = sum(span.end - span.start for span in mention.spans) / len(words.text)
            fit = _Fit.SAME if covered >= _LEAST_COVERED else _Fit.INSIDE
            why: Card = {"learned": True} if is_learned(mention) else {"term": mention.term}
            yield fit if mention.whole else _Fit.LOOSE, suggestion.id, why
        if not mentions and suggestion.score >= _LEAST_WITHOUT_MENTION and not suggestion.unstated:
            yield _Fit.LOOSE, suggestion.id, {}


def _searched(cards: Cards, words: str) -> Iterator[tuple[_Fit, str, Card]]:
    wanted = _words(words)
    for hit in search_concepts(cards.data, words, _CANDIDATES):
        if not cards.taxonomy[hit.concept].offered:
            continue
        if wanted <= (named := _words(hit.term)):
            yield _Fit.SAME if wanted == named else _Fit.INSIDE, hit.concept, {"term": hit.term}
        elif len(words) > _LONGEST_ABBREVIATION:  # Search takes "MI" for the start of "milk".
            yield _Fit.LOOSE, hit.concept, {"term": hit.term}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
