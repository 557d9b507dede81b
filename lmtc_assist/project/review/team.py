"""What a lead does for a team: double review, settling differences, and deleting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents import deleting
from lmtc_assist.project.review import validation
from lmtc_assist.project.review.checking import Checks
from lmtc_assist.store.documents import documents
from lmtc_assist.store.review import log, queue, teamwork
from lmtc_assist.store.review.decisions import (
    DISPUTED,
    UNRESOLVED,
    Event,
    Resolution,
    person,
    resolve,
    reviewers,
    same_person,
    standing,
)
from lmtc_assist.systems import Finding


@dataclass(frozen=True, slots=True)
class Agreement:
    """How two curators' labels compare, on the documents that both finished apart."""

    curators: tuple[str, str]
    documents: int
    identical: int
    """Documents to which both gave the same labels."""
    shared: int
    """Labels that both gave."""
    only: tuple[int, int]
    """Labels that each gave alone."""

    def includes(self, curator: str) -> bool:
        return any(same_person(curator, name) for name in self.curators)

    @property
    def consistency(self) -> float:
        """Twice the shared labels over all the labels given: the F1 of one against the other."""
        given = 2 * self.shared + sum(self.only)
        return 2 * self.shared / given if given else 1.0


@dataclass(frozen=True, slots=True)
class Hold:
    document: str
    title: str
    comment: str
    curator: str
    time: str


class Team:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
        self._checks = Checks(data)

    def at_work(self) -> dict[str, str]:
        """The document that each curator has claimed."""
        with self._data.store.read() as db:
            return queue.at_work(db)

    def stages(self) -> dict[str, int]:
        """How many double reviews are `apart`, `disputed`, `agreed` and `settled`."""
        with self._data.store.read() as db:
            return teamwork.stages(db)

    def awaiting(self, curator: str) -> int:
        """To how many documents in double review this curator may still give a review."""
        with self._data.store.read() as db:
            return teamwork.awaiting(db, curator)

    def to_settle(self, stage: str = DISPUTED, limit: int = 100) -> list[str]:
        """The oldest `disputed` documents, or those `apart` that one curator has finished."""
        with self._data.store.read() as db:
            return teamwork.to_settle(db, stage, limit)

    def resolution(self, document: str) -> Resolution:
        """A document's resolved state, and each curator's part in its double review."""
        with self._data.store.read() as db:
            return resolve(log.history(db, document))

    def agreement(self) -> list[Agreement]:
        """For each pair of curators, from their own reviews. Settling changes none of it."""
        pairs: dict[tuple[str, str], list[tuple[int, int, int]]] = defaultdict(list)
        names: dict[str, str] = {}
        with self._data.store.read() as db:
            for spelled in teamwork.finished_reviews(db):
                reviews = {names.setdefault(person(n), n): own for n, own in spelled.items()}
                for first, second in combinations(sorted(reviews), 2):
                    a, b = set(reviews[first]), set(reviews[second])
                    pairs[first, second].append((len(a & b), len(a - b), len(b - a)))
        found = []
        for curators, counts in sorted(pairs.items()):
            shared, *only = map(sum, zip(*counts, strict=True))
            identical = sum(a == b == 0 for _, a, b in counts)
            found.append(Agreement(curators, len(counts), identical, shared, (only[0], only[1])))
        return found

    def holds(self, limit: int = 100) -> list[Hold]:
        with self._data.store.read() as db:
            found = []
            for held in documents.page(db, documents.Filter(held=True), limit):
                last = [e for e in standing(log.history(db, held.id)) if e.kind == "hold"][-1]
                found.append(Hold(held.id, held.title, held.hold or "", last.curator, last.time))
            return found

    def cannot_mark(self, document: str) -> str | None:
        """Why a document cannot be sent to double review, if it cannot."""
        with self._data.store.read() as db:
            return _obstacle(log.history(db, document), document)

    def mark(self, document: str, lead: str) -> None:
        """Send a document to double review. One curator's finished review counts as the first."""
        validation.check_name(lead)
        with self._data.store.write() as db:
            if obstacle := _obstacle(log.history(db, document), document):
                raise UserError(obstacle)
            log.append(db, Event("double", document, lead))

    def recuse(self, document: str, lead: str) -> None:
        """Give up a document's second review for good, in order to be shown the first."""
        validation.check_name(lead)
        with self._data.store.write() as db:
            found = resolve(log.history(db, document))
            if not found.hides_from(lead):
                return
            if found.spelling(lead) in found.in_progress:
                raise UserError(f"You have begun to review {document}. Finish that review first.")
            log.append(db, Event("recuse", document, lead))
            queue.release(db, lead, document)

    def warnings(
        self, shown: Resolution, accepted: Sequence[str], principal: str | None
    ) -> list[Finding]:
        """What `settle` wants a reason for: the warnings that neither curator has overridden."""
        answered = _overrides(shown)
        return [w for w in self._checks.warnings(accepted, principal) if w.key not in answered]

    def settle(
        self,
        document: str,
        lead: str,
        accepted: Sequence[str],
        principal: str | None = None,
        shown: Resolution | None = None,
        overrides: Mapping[str, str] | None = None,
        discard: bool = False,
    ) -> None:
        """End a double review with these labels. The curators' other labels become rejections.

        Each of the `warnings` needs a reason in `overrides`, by its key, and a review in progress
        needs `discard`. If the `resolution` that the lead was `shown` is no longer true, nothing is
        saved. Repeating the call changes nothing.
        """
        validation.check_name(lead)
        release, accepted = self._data.release, list(dict.fromkeys(accepted))
        for concept in accepted:
            validation.check_concept(release.taxonomy, concept, to_assign=True)
        validation.check_principal(principal, accepted)
        warnings = self._checks.warnings(accepted, principal)
        given = {w.key: overrides[w.key] for w in warnings if overrides and w.key in overrides}
        for reason in given.values():
            validation.check_reason(reason)
        with self._data.store.write() as db:
            history = log.history(db, document)
            if history and _settles(history[-1], lead, accepted, principal):
                return
            found = resolve(history)
            _check_can_settle(document, found, shown, discard)
            reasons = _overrides(found) | given
            if unresolved := [w.message for w in warnings if w.key not in reasons]:
                raise UserError(
                    f"{document} is not settled. Change the labels, or give a reason to override "
                    f"each warning: {' '.join(unresolved)}"
                )
            reviews = found.finished.values()
            considered = (c for review in reviews for c in (*review.accepted, *review.rejected))
            payload = {
                "release": release.number,
                "accepted": accepted,
                "rejected": [c for c in dict.fromkeys(considered) if c not in accepted],
                "principal": principal,
                "overrides": reasons,
            }
            log.append(db, Event("settle", document, lead, payload))

    def delete(self, ids: Iterable[str], curator: str) -> int:
        """Delete documents for good, and return how many there were. Their log stays.

        It rewrites the database, and stops a training job that learns from one of them.
        """
        ids = [ids] if isinstance(ids, str) else ids
        return deleting.Deleter(self._data).delete(ids, curator).documents

    def traces_remain(self) -> bool:
        """Whether a deletion was cut short. `delete([], curator)` finishes it."""
        return deleting.traces_remain(self._data)


def _overrides(found: Resolution) -> dict[str, str]:
    return {key: why for review in found.finished.values() for key, why in review.overrides.items()}


def _settles(event: Event, lead: str, accepted: list[str], principal: str | None) -> bool:
    if event.kind != "settle" or not same_person(event.curator, lead):
        return False
    return (event.payload["accepted"], event.payload["principal"]) == (accepted, principal)


def _check_can_settle(
    document: str, found: Resolution, shown: Resolution | None, discard: bool
) -> None:
    if found.stage not in UNRESOLVED or not found.finished:
        raise UserError(f"{document} has no finished review that waits to be settled.")
    if shown and (shown.finished, shown.in_progress) != (found.finished, found.in_progress):
        raise UserError(f"A review of {document} changed meanwhile. Look at it again.")
    if found.in_progress and not discard:
        raise UserError(
            f"{document} is not settled: {' and '.join(found.in_progress)} has a review of it in "
            "progress. Wait for it, or confirm that it is to be discarded."
        )


def _obstacle(history: list[Event], document: str) -> str | None:
    events, found = standing(history), resolve(history)
    if not events:
        return f"The project has no document {document!r}."
    if found.stage:
        return f"{document} has been sent to double review before."
    if len(reviewers(events)) > 1:
        return f"Several curators have worked on {document}, so their reviews cannot be told apart."
    if found.state.done and not any(event.kind == "done" for event in events):
        return f"{document} was imported as done, so there is no first review. Reopen it first."
    return None
