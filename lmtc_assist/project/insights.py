"""How the suggestions fare with the curators, over a project's latest reviews."""

import threading
from bisect import bisect_left
from collections import Counter

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.review_figures import FREQUENT_FROM, Judged, Sample
from lmtc_assist.project.reviews import Reviewed, reviews_of
from lmtc_assist.store import insights, log

WINDOW = 2_000


class Insights:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._known: dict[tuple[str, int], list[Reviewed]] = {}
        """By document and revision, so that only what changed is read again."""
        self._lock = threading.Lock()

    def latest(self, most: int = WINDOW) -> Sample:
        """The reviews among the last `most` times that a curator marked a document done."""
        if most < 1:
            raise UserError(f"At least 1 review must be read, not {most}.")
        with self._lock, self._data.store.read() as db:
            finishes = insights.latest_finishes(db, most + 1)
            places = {finish.event: finish.seq for finish in finishes[:most]}
            self._known = {
                key: self._known[key] if key in self._known else reviews_of(log.history(db, key[0]))
                for key in {(finish.document, finish.revision) for finish in finishes[:most]}
            }
            reviews = [r for found in self._known.values() for r in found if r.event in places]
            # A concept's uses in the window may be later than a review, so look past them all.
            uses = {
                concept: insights.first_uses(db, concept, FREQUENT_FROM + count)
                for concept, count in Counter(c for r in reviews for c in r.labels).items()
            }
        judged = [
            Judged(r, {c: bisect_left(uses[c], places[r.event]) for c in r.labels})
            for r in sorted(reviews, key=lambda r: places[r.event])
        ]
        return Sample(judged, has_older=len(finishes) > most)
