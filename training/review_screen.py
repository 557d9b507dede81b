"""What Review shows of one document. It follows the browser's rules, in `assets/review/text/`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lmtc_assist.documents import Document, Mark
from lmtc_assist.project import Project
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.evidence.passages import evidence_card
from lmtc_assist.project.taxonomy.searching import search_concepts
from lmtc_assist.suggest.engine import Request, Suggestion
from training.keystrokes import ROWS_READ

_MOST_KEPT = 3
_MOST_MEANINGS = 5
_FEWEST_LISTED = 3


@dataclass
class Screen:
    project: Project
    document_id: str
    curator: str

    @property
    def stored(self) -> Document:
        document = self.project.document(self.document_id)
        assert document is not None
        return document

    def suggestions(self, top: int, evidence: bool = True) -> list[Suggestion]:
        request = Request(top, evidence=evidence)
        return self.project.suggesting.current().suggest([self.stored], request)[0]

    def passages(self, suggestion: Suggestion) -> list[Card]:
        """Every mention of a suggestion, in the order of the arrow keys."""
        assert suggestion.evidence is not None
        cards = Cards(self.project.data)
        card = evidence_card(cards, self.stored, suggestion.id, suggestion.evidence)
        if card["morePassages"]:
            card = self.project.review_page.mentions(self._query(concept=suggestion.id))
        return card["passages"]

    def search(self, typed: str) -> list[str]:
        return [hit.concept for hit in search_concepts(self.project.data, typed, ROWS_READ)]

    def rows_for(self, words: Mark, suggestions: Sequence[Suggestion]) -> list[str]:
        """The picker's list for selected words, as `meaningRows` orders it."""
        spans = ",".join(f"{start}-{end}" for start, end in words.spans)
        query = self._query(mode="words", token="", field=words.field, spans=spans)
        found, stored = self.project.review_page.choices(query)["cards"], self.stored
        suggested = [s for s in suggestions if s.id not in stored.accepted]
        own = [*stored.accepted, *(s.id for s in suggested)]

        def fitting(fit: str) -> list[str]:
            return sorted((c["id"] for c in found if c["fit"] == fit), key=lambda c: c not in own)

        loose = fitting("loose")
        likely = [
            *fitting("same"),
            *self._mentioned(words, stored, suggested),
            *fitting("inside"),
            *(concept for concept in loose if concept in own),
        ]
        cut_off = self.project.settings.get().cut_off
        listed = [s.id for n, s in enumerate(suggested) if n < _FEWEST_LISTED or s.score >= cut_off]
        meanings = list(dict.fromkeys(likely))[:_MOST_MEANINGS]
        return list(dict.fromkeys([*meanings, *stored.accepted, *listed, *likely, *loose]))

    def _mentioned(
        self, words: Mark, stored: Document, suggested: Iterable[Suggestion]
    ) -> list[str]:
        """The labels and suggestions that have a mention on these words."""
        marks, cards = list(stored.marks), Cards(self.project.data)
        for s in suggested:
            shown = evidence_card(cards, stored, s.id, s.evidence)["passages"] if s.evidence else []
            marks += [as_mark(s.id, passage) for passage in shown if not passage["stray"]]
        return [m.concept for m in marks if m.overlaps(Mark(m.concept, words.spans, words.field))]

    def _query(self, **parts: str) -> Card:
        return {"document": self.document_id, "curator": self.curator, **parts}


def as_mark(concept: str, passage: Card) -> Mark:
    return Mark(concept, tuple(passage["words"]), passage["field"], suggested=True)


def kept(concept: str, passages: Sequence[Card]) -> list[Mark]:
    """What A or X keeps: no stray words, and no denial if there is anything else."""
    real = [passage for passage in passages if not passage["stray"]]
    fit = [passage for passage in real if not passage["absent"]] or real
    return [as_mark(concept, passage) for passage in fit[:_MOST_KEPT]]
