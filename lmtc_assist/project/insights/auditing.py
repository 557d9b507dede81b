"""Look for labels that finished documents lack, and for open documents that would teach most."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from filelock import FileLock, Timeout

from lmtc_assist.documents import Document, fold
from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.progress import OnProgress, no_progress
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.store import concepts, findings, versions
from lmtc_assist.store.database import get_setting, now, set_setting
from lmtc_assist.store.documents import documents
from lmtc_assist.suggest import folds, uncertainty
from lmtc_assist.suggest.engine import Request, Suggester

LEAST_SCORE = 0.5
PRIORITISED = 300

_MOST_FINDINGS = 10_000
"""More than a team will check before the next audit, and few enough for Review to list at once."""
_MOST_FOR_A_DOCUMENT = 3
_BATCH = 64
_STALE_AFTER = 25
_RUN, _PRIORITIES = "audit", "priorities"


@dataclass(frozen=True, slots=True)
class AuditRun:
    """The latest audit, as far as it has come."""

    model: str | None
    least: float
    started: str
    folds: tuple[int, ...] = ()
    """The folds that it has finished."""
    documents: int = 0
    """How many documents those held."""
    ended: str | None = None


@dataclass(frozen=True, slots=True)
class Missing:
    document: str
    concept: str
    score: float


class Audit:
    def __init__(self, data: ProjectData, suggesting: Suggesting) -> None:
        self._data = data
        self._suggesting = suggesting

    def queue(self, limit: int = 1) -> list[str]:
        """Finished documents with a label probably missing, likeliest first."""
        with self._data.store.read() as db:
            return findings.queue(db, limit)

    def missing(self, document_id: str) -> list[tuple[str, float]]:
        """A document's findings, best first. One goes when its concept is accepted or rejected."""
        with self._data.store.read() as db:
            return findings.of_document(db, document_id)

    def count(self) -> int:
        """The number of documents in the queue."""
        with self._data.store.read() as db:
            return findings.count(db)

    def likeliest(self, limit: int = _MOST_FINDINGS) -> list[Missing]:
        """The findings of every document, best first."""
        with self._data.store.read() as db:
            return [Missing(*row) for row in findings.likeliest(db, limit)]

    def latest(self) -> AuditRun | None:
        stored = self._data.setting(_RUN)
        return stored and AuditRun(**stored | {"folds": tuple(stored["folds"])})

    def run(self, least: float = LEAST_SCORE, progress: OnProgress = no_progress) -> AuditRun:
        """Score every finished document out of fold, and keep the concepts scored `least` or more.

        Findings are stored as they come. An audit that was cut short goes on from the fold that
        it was in, if the model and `least` are the same.
        """
        if not 0 < least <= 1:
            raise UserError(f"The least score must be above 0 and at most 1, not {least}.")
        self._data.store.check_writable()
        try:
            held = FileLock(self._data.folder / "audit.lock").acquire(blocking=False)
        except Timeout:
            raise UserError("An audit of this project is already running.") from None
        with held:
            return self._run(least, progress)

    def prioritise(self, limit: int = PRIORITISED, progress: OnProgress = no_progress) -> int:
        """Score up to `limit` open documents for the informative order, and return how many."""
        if limit < 1:
            raise UserError(f"At least 1 document must be scored, not {limit}.")
        basis, shared = self._basis(), self._suggesting.current()
        suggester = shared.apart()
        with self._data.store.read() as db:
            ids = findings.to_prioritise(db, limit)
        request, priorities = Request(uncertainty.SUGGESTIONS, evidence=False), {}
        for number, document_id in enumerate(ids, 1):
            for document in self._read([document_id]):
                priorities[document.id] = uncertainty.uncertainty(
                    suggester.suggest([document], request)[0]
                )
            progress("Ordering the queue", number, len(ids))
        with self._data.store.write() as db:
            waiting = findings.set_priorities(db, priorities)
            set_setting(db, _PRIORITIES, {"basis": basis, "waiting": waiting})
        return len(priorities)

    def priorities_stale(self) -> bool:
        """Whether there is a new model, taxonomy or document, or enough were finished since."""
        with self._data.store.read() as db:
            if not findings.any_open(db):
                return False
            last, waiting = get_setting(db, _PRIORITIES), findings.open_priorities(db)
        if not waiting or not last or last["basis"] != self._basis():
            return True
        return last["waiting"] - waiting >= _STALE_AFTER

    def _basis(self) -> list[object]:
        with self._data.store.read() as db:
            return [versions.active_name(db), concepts.release(db), documents.last_key(db)]

    def _run(self, least: float, progress: OnProgress) -> AuditRun:
        members = defaultdict(list)
        with self._data.store.read() as db:
            for document_id, text_fingerprint in findings.finished(db):
                members[fold(text_fingerprint)].append(document_id)
        if not members:
            raise UserError("No document is finished yet, so there is nothing to audit.")
        progress("Loading the model", 0, None)
        suggester, model = self._suggesting.intact(), self._suggesting.version
        state = self.latest()
        if state is None or state.ended or (state.model, state.least) != (model, least):
            state = AuditRun(model, least, now())
        self._data.set_setting(_RUN, asdict(state))
        left = sorted(members.keys() - state.folds)
        total = state.documents + sum(len(members[number]) for number in left)
        for number in left:
            progress("Auditing", state.documents, total)
            for count in self._audit_fold(suggester, number, members[number], state):
                progress("Auditing", state.documents + count, total)
            state = replace(
                state,
                folds=(*state.folds, number),
                documents=state.documents + len(members[number]),
            )
            with self._data.store.write() as db:
                findings.keep_likeliest(db, _MOST_FINDINGS)
                set_setting(db, _RUN, asdict(state))
        state = replace(state, ended=now())
        self._data.set_setting(_RUN, asdict(state))
        return state

    def _audit_fold(
        self, suggester: Suggester, number: int, ids: list[str], state: AuditRun
    ) -> Iterator[int]:
        """Store a fold's findings a batch at a time, and yield how many documents are done."""
        other, hidden = folds.leave_out(suggester, number)
        request = Request(_MOST_FOR_A_DOCUMENT, evidence=False)
        for start in range(0, len(ids), _BATCH):
            read = self._read(ids[start : start + _BATCH])
            batch = [replace(d, labels=None, known=d.accepted) for d in read]
            lists = other.suggest(batch, request, hidden)
            with self._data.store.write() as db:
                for document, found in zip(batch, lists, strict=True):
                    scores = {s.id: s.score for s in found if s.score >= state.least}
                    findings.replace(db, document.id, scores, state.model)
            yield min(start + _BATCH, len(ids))

    def _read(self, ids: list[str]) -> list[Document]:
        """Less those deleted meanwhile."""
        with self._data.store.read() as db:
            return [found for document_id in ids if (found := documents.get(db, document_id))]
