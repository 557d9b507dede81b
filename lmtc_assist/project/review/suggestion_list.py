"""The rows of the suggestion list: the engine's, and those that need a curator's look first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lmtc_assist.documents import Document
from lmtc_assist.project.insights.auditing import Audit
from lmtc_assist.project.review.absent import distinct_findings
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.evidence.passages import evidence_card
from lmtc_assist.store.documents import documents
from lmtc_assist.suggest.broader import broader_offers
from lmtc_assist.suggest.engine import COMBINED, Request, Suggester, Suggestion

SUGGESTIONS = 20
_MOST_DEMOTED = 60
"""Of the concepts that the text denies. Several of them are often for the same words."""
_RARE_BELOW = 5
_RARITY_FROM = 100
"""With fewer finished documents nearly every concept is rare, and a mark would say nothing."""


def proposals(
    cards: Cards, suggester: Suggester, audit: Audit, document: Document, engine: str, finished: int
) -> tuple[list[Card], list[Card]]:
    """The list, and the group of those that the text denies or says of a relative."""
    unfinished = replace(document, labels=None, known=document.accepted)
    request = Request(SUGGESTIONS, engine=engine, demoted=_MOST_DEMOTED)
    (found,) = suggester.suggest([unfinished], request)
    affirmed = [suggestion for suggestion in found if not suggestion.demoted]
    rows = list(_suggested(cards, document, affirmed, finished >= _RARITY_FROM))
    never = suggester.index.never
    barred = never.union(document.accepted, document.rejected)
    if engine == COMBINED:  # A single engine's scores only rank.
        offer_parents(cards, rows, document, never.union(s.id for s in found if s.demoted))
    by_id = {row["id"]: row for row in rows}
    first: dict[str, Card] = {}
    for concept, why in _urgent(cards, audit, document):
        if concept in cards.taxonomy and cards.taxonomy[concept].offered and concept not in barred:
            row = cards.full(concept) | evidence_card(
                cards, document, concept, suggester.explain(document, concept)
            )
            row |= extension_card(cards, concept)
            first.setdefault(concept, row | by_id.pop(concept, {}) | why)
    absent = [own for own in distinct_findings(document, found) if own.id not in first]
    return [*first.values(), *by_id.values()], list(_suggested(cards, document, absent, False))


def extension_card(cards: Cards, concept_id: str) -> Card:
    """For a code whose last character chooses a variant of its parent: what that one means."""
    concept = cards.taxonomy[concept_id]
    if concept.kind != "extension" or not cards.system.extension(concept):
        return {}
    parent = cards.brief(concept.parents[0])
    meaning = cards.label(concept_id).removeprefix(f"{parent['label']}, ")
    return {"extension": {"meaning": meaning, "of": parent}}


def _suggested(
    cards: Cards, document: Document, found: list[Suggestion], mark_rare: bool
) -> Iterator[Card]:
    ids = [similar for s in found if s.evidence for similar, _ in s.evidence.similar]
    with cards.data.store.read() as db:
        titles = {summary.id: summary for summary in documents.summaries(db, ids)}
    for suggestion in found:
        row = cards.full(suggestion.id, suggestion.path) | extension_card(cards, suggestion.id)
        row |= {"score": suggestion.score, "steps": suggestion.steps}
        if suggestion.unstated:
            row["unstated"] = True
        if mark_rare and suggestion.seen < _RARE_BELOW:
            row |= {"rarity": "rare" if suggestion.seen else "unseen", "seen": suggestion.seen}
        if evidence := suggestion.evidence:
            row |= evidence_card(cards, document, suggestion.id, evidence)
            row["similar"] = [
                {"id": similar, "title": titles[similar].title, "similarity": similarity}
                for similar, similarity in evidence.similar
                if similar in titles
            ]
        yield row


def offer_parents(
    cards: Cards, rows: list[Card], document: Document, left_out: Iterable[str] = ()
) -> None:
    """A parent goes below its best child, so that the first key still takes the engine's choice."""
    above = set().union(*map(cards.taxonomy.ancestors, document.accepted))
    barred = {*document.accepted, *document.rejected, *above, *left_out}
    for offer in broader_offers(cards.taxonomy, {r["id"]: r["score"] for r in rows}, barred):
        ids = [row["id"] for row in rows]
        below = ids.index(offer.narrower[0]) + 1
        if offer.concept in ids:
            place = ids.index(offer.concept)
            parent, below = rows.pop(place), min(place, below)
        else:
            parent = cards.full(offer.concept)
        narrower = [cards.label(child) for child in offer.narrower]
        rows.insert(below, parent | {"covers": {"chance": offer.chance, "narrower": narrower}})


def _urgent(cards: Cards, audit: Audit, document: Document) -> Iterator[tuple[str, Card]]:
    if document.done:
        for concept, score in audit.missing(document.id):
            # The audit's score, since the model in use may have learned from this very document.
            yield concept, {"reason": "missing", "score": score}
    for label in document.accepted:
        if cards.taxonomy[label].retired:
            yield from ((c, {"reason": "successor"}) for c in cards.taxonomy[label].replaced_by)
    yield from ((concept, {"reason": "machine"}) for concept in document.machine)
