"""All that the Review page asks of a project, as the JSON that its browser component draws."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.insights.auditing import Audit
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.choices import choices
from lmtc_assist.project.review.evidence.meanings import meanings, selected_words
from lmtc_assist.project.review.evidence.passages import passages
from lmtc_assist.project.review.headings import Headings
from lmtc_assist.project.review.recording import Recorder, seen_of
from lmtc_assist.project.review.reviewing import Review
from lmtc_assist.project.review.views import Views, document_card
from lmtc_assist.project.suggestions.phrases import LearnedPhrases
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.store.documents import documents
from lmtc_assist.store.review.decisions import resolve
from lmtc_assist.suggest.embedded_corpus import without_waiting
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.text.languages import with_language

_AHEAD = 3
_MOST_PHRASES = 4
_DRAWING_SECONDS = 0.05
"""Work for later waits so long, to leave the processor to the view that is on its way."""
_preparing = ThreadPoolExecutor(1, "prepare")


class ReviewPage:
    def __init__(
        self,
        data: ProjectData,
        review: Review,
        suggesting: Suggesting,
        audit: Audit,
        phrases: LearnedPhrases,
    ) -> None:
        self._data = data
        self._review = review
        self._suggesting = suggesting
        self._audit = audit
        self._phrases = phrases
        self._headings = Headings(data.language)
        self._views = Views(review, suggesting, audit, self._headings)
        self._recorder = Recorder(data, review, suggesting)
        self._begun: tuple[str, str] | None = None
        """The document and curator of the latest view with labels, until `_expect` takes it."""

    @without_waiting()
    def view(
        self,
        curator: str,
        wanted: str | None = None,
        request: Card | None = None,
        auditing: bool = False,
        cache: dict[str, Any] | None = None,
    ) -> Card:
        """The wanted document or else the curator's next, with its suggestions and warnings.

        `request` is what the browser says that it has and prefers. With `auditing`, the queue is
        that of the finished documents with a label probably missing. `cache` is one tab's own.
        """
        request, review = request or {}, self._review
        assignment = review.open(wanted, curator) if wanted else None
        missing = f"The project has no document {wanted!r}." if wanted and not assignment else None
        passed = request.get("passed", ())
        if assignment is None:
            chosen = self._doubted(passed, 1) if auditing else self._claim(curator, request)
            assignment = review.open(chosen[0], curator) if chosen else None
        document = assignment.document if assignment else None
        news = None
        if document and document.id == request.get("onView") and (seen := seen_of(request)):
            news = review.news(document.id, curator, seen)

        cards = Cards(self._data, request.get("language"))
        cache = {} if cache is None else cache
        view = self._views.view(cards, request.get("engine"), assignment, curator, cache)
        ahead: list[str] = []
        if document and request.get("document") != document.id:
            ahead = self._doubted(passed, _AHEAD) if auditing else review.upcoming(curator, _AHEAD)
        if document and document.known:
            self._begun = document.id, curator
        if ahead or self._begun:
            start = time.monotonic() + _DRAWING_SECONDS
            _preparing.submit(self._prepare, ahead, start).add_done_callback(_log_failure)
        return view | {
            "document": document and document_card(document, request.get("have"), self._headings),
            "missing": missing,
            "news": news,
            "auditing": auditing,
            "doubted": self._audit.count() if auditing else None,
        }

    @without_waiting()
    def choices(self, query: Card) -> Card:
        """What the picker lists: search results, the concepts around one, or what words mean."""
        cards = Cards(self._data, query.get("language"))
        searching = query["mode"] in ("search", "words") and query.get("typed")
        if searching and self._shows_phrases(query):
            return choices(cards, query, self._phrases.search(query["typed"]))
        if query["mode"] != "words" or query.get("typed"):
            return choices(cards, query)
        document, suggester = self._as_shown(query["document"], query["curator"])
        selected = selected_words(document, query["field"], query["spans"])
        language = with_language(document, self._data.language).metadata
        words = Document(document.id, selected, metadata=language)
        return {"token": query["token"], "cards": meanings(cards, suggester, words), "more": 0}

    @without_waiting()
    def mentions(self, query: Card) -> Card:
        """Every mention of a concept, where a view has only the best few.

        Removed ones are among them. The browser hides those, and shows them again after an undo.
        """
        cards = Cards(self._data)
        document, suggester = self._as_shown(query["document"], query["curator"])
        whole = replace(document, wrong_marks=())
        found = suggester.mentions(whole, cards.taxonomy[query["concept"]].id) if suggester else []
        return {"passages": passages(cards, document, found)}

    def marked(self, query: Card) -> Card:
        """The words that other documents most often have as a concept's marks."""
        if not self._shows_phrases(query):
            return {"phrases": []}
        found = self._phrases.marked_elsewhere(query["concept"], query["document"])
        return {"phrases": found[:_MOST_PHRASES]}

    @without_waiting()
    def hand_in(self, curator: str, events: Sequence[Card], language: str | None = None) -> Card:
        """Store a browser's decisions, and say which of them are settled or refused.

        The warnings as they now stand come along, so that marking done need not wait for a view.
        """
        receipt = self._recorder.record(curator, events)
        document = events[-1]["document"]
        state = resolve(self._review.history(document)).seen_by(curator)
        warnings = Cards(self._data, language).warnings(state)
        return receipt | {"checked": document, "warnings": warnings}

    def _shows_phrases(self, query: Card) -> bool:
        """Whether learned phrases may be shown. They are suggestions, so not in a blind review."""
        shown = self._review.peek(query.get("document", ""), query.get("curator", ""))
        return shown is not None and not shown.blind

    def _as_shown(self, document_id: str, curator: str) -> tuple[Document, Suggester | None]:
        """With the suggester that this curator may ask: none in a blind review.

        It claims nothing, since a look-up may arrive after its curator has moved on.
        """
        if (assignment := self._review.peek(document_id, curator)) is None:
            raise UserError(f"The project has no document {document_id!r}.")
        if assignment.blind:
            return assignment.document, None
        suggester = self._suggesting.current(wait=False)
        without_model = assignment.without_model and self._suggesting.version
        return assignment.document, suggester.untrained() if without_model else suggester

    def _claim(self, curator: str, request: Card) -> list[str]:
        # A request still on its way when a document was skipped may have claimed it again.
        if self._review.upcoming(curator) == [request.get("onView")]:
            self._review.release(curator)
        return [claimed] if (claimed := self._review.next(curator)) else []

    def _doubted(self, passed: Sequence[str], limit: int) -> list[str]:
        return [d for d in self._audit.queue(len(passed) + limit) if d not in passed][:limit]

    @without_waiting()
    def _prepare(self, ids: list[str], start: float) -> None:
        time.sleep(max(0, start - time.monotonic()))
        self._expect()
        suggester = self._suggesting.current()
        for document_id in ids:
            with self._data.store.read() as db:
                document = documents.get(db, document_id)
            if document:
                suggester.prepare(document)
                self._headings.of(document)

    def _expect(self) -> None:
        """So that the next document need not wait while this one is learned."""
        begun, self._begun = self._begun, None
        if begun and (assignment := self._review.peek(*begun)) and assignment.document.known:
            self._suggesting.current(wait=False).expect(assignment.document)


def _log_failure(work: Future[None]) -> None:
    """Only by its type, since its message might quote a document."""
    if error := work.exception():
        cause = type(error).__name__
        logging.getLogger(__name__).warning("The next documents could not be prepared: %s", cause)
