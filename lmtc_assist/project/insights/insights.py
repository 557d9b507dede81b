"""How the suggestions fare with the curators, over a project's latest reviews."""

import threading
from bisect import bisect_left
from collections import Counter
from functools import cache

from sqlite_utils import Database

from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.groups import FREQUENT, GROUPS
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.insights.review_figures import Judged, Sample
from lmtc_assist.project.insights.reviews import Reviewed, reviews_of
from lmtc_assist.store import insights
from lmtc_assist.store.insights import Finish
from lmtc_assist.store.review import log

WINDOW = 2_000


class Insights:
    label_groups = GROUPS
    frequent_from = FREQUENT
    """The number of finished documents at which a concept is no longer few-shot."""

    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._known: dict[tuple[str, int], list[Reviewed]] = {}
        """By document and revision, so that only what changed is read again."""
        self._judged: dict[str, Judged] = {}
        self._lock = threading.Lock()

    def latest(self, most: int = WINDOW) -> Sample:
        """The reviews among the last `most` times that a curator marked a document done."""
        if most < 1:
            raise UserError(f"At least 1 review must be read, not {most}.")
        with self._lock, self._data.store.read() as db:
            finishes = insights.latest_finishes(db, most + 1)
            places = {finish.event: finish for finish in finishes[:most]}
            self._known = {
                key: self._known[key] if key in self._known else reviews_of(log.history(db, key[0]))
                for key in {(finish.document, finish.revision) for finish in finishes[:most]}
            }
            reviews = [r for found in self._known.values() for r in found if r.event in places]
            reviews.sort(key=lambda review: places[review.event].seq)
            judged = self._judge(db, reviews, places)
        return Sample(judged, has_older=len(finishes) > most)

    def _judge(
        self, db: Database, reviews: list[Reviewed], places: dict[str, Finish]
    ) -> list[Judged]:
        in_window = Counter(concept for review in reviews for concept in review.labels)

        @cache
        def uses(concept: str) -> tuple[dict[str, int], list[int]]:
            # A concept's uses in the window may be later than a review, so look past them all.
            found = insights.first_uses(db, concept, FREQUENT + in_window[concept])
            return found, sorted(found.values())

        def seen(concept: str, finish: Finish) -> int:
            found, ascending = uses(concept)
            itself = found.get(finish.document, finish.seq) < finish.seq  # Finished twice.
            return bisect_left(ascending, finish.seq) - itself

        def judge(review: Reviewed) -> Judged:
            if (earlier := self._judged.get(review.event)) and earlier.review is review:
                return earlier
            place = places[review.event]
            return Judged(review, {c: seen(c, place) for c in review.labels})

        self._judged = {review.event: judge(review) for review in reviews}
        return list(self._judged.values())
