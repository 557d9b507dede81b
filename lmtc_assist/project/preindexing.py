"""Label a backlog by machine, above a threshold, in runs that can be undone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlite_utils import Database

from lmtc_assist.documents import HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import UserError
from lmtc_assist.project import vetting
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.forecasts import Forecast, Proposal, spread
from lmtc_assist.project.importing import OnProgress, no_progress
from lmtc_assist.project.suggesting import Suggesting
from lmtc_assist.store import documents, findings, log, machine
from lmtc_assist.store.database import now
from lmtc_assist.store.decisions import Event
from lmtc_assist.store.documents import Filter
from lmtc_assist.store.machine import Run
from lmtc_assist.suggest.engine import Request, Suggestion
from lmtc_assist.suggest.evidence import Evidence
from lmtc_assist.suggest.knowledge import Hidden
from lmtc_assist.text import Indexed

THRESHOLD = 0.8
SCORED = 100

_MOST_LABELS = 20
_A_TRANSACTION = 32
"""Documents. A curator's decision waits for the transaction in progress."""
_LONGEST_TITLE = 160


class Preindexing:
    def __init__(self, data: ProjectData, suggesting: Suggesting) -> None:
        self._data = data
        self._suggesting = suggesting

    def forecast(
        self, batch: int | None = None, most: int = SCORED, progress: OnProgress = no_progress
    ) -> Forecast:
        """Score up to `most` open documents, and as many held-out ones. Nothing is stored.

        `forecast().at(threshold)` is the preview. Without a batch, all open documents count.
        """
        with self._data.store.read() as db:
            waiting = _eligible(db, batch)
            held_out = {m: d for d, m in findings.finished(db) if fold(m) == HELD_OUT_FOLD}
        progress("Loading the model", 0, None)
        calibrated = self._suggesting.current().calibrated
        sample, tests = spread(waiting, most), spread([*held_out.values()], most if waiting else 0)
        proposals: list[list[Proposal]] = []
        for read in self._read(sample, "Scoring a sample", progress):
            for document, found in self._suggesting.suggest(read, Request(_MOST_LABELS)):
                proposals.append([_proposal(document, s) for s in _new(document, found)])
        verdicts = []
        for read in self._read(tests, "Measuring on held-out documents", progress):
            finished = [document for document in read if document.done]
            blank = [Document(d.id, d.text, d.title) for d in finished]
            for document, found in zip(finished, self._score(blank, _held_out), strict=True):
                verdicts.append([(s.score, s.id in document.accepted) for s in found])
        return Forecast(calibrated, len(waiting), proposals, verdicts)

    def apply(
        self,
        threshold: float,
        curator: str,
        batch: int | None = None,
        progress: OnProgress = no_progress,
    ) -> Run:
        """Assign every suggestion scored `threshold` or more, marked as the machine's.

        What is stored before an interruption stays, and can be undone. Another run adds the rest.
        """
        if not 0 < threshold <= 1:
            raise UserError(f"The threshold must be above 0 and at most 1, not {threshold}.")
        vetting.check_name(curator)
        with self._data.store.read() as db:
            if not (waiting := _eligible(db, batch)):
                raise UserError("There is no open document to pre-index.")
        self._suggesting.current()
        with self._data.store.write() as db:
            model = self._suggesting.version
            run = machine.begin(db, Run(0, now(), curator, threshold, batch, model))
        for read in self._read(waiting, "Pre-indexing", progress):
            scored, model = self._score(read), self._suggesting.version
            with self._data.store.write() as db:
                if (run := _run(db, run.id)).undone:
                    return run
                for document, found in zip(read, scored, strict=True):
                    if count := _assign(db, run, document, found, model):
                        run = replace(run, documents=run.documents + 1, labels=run.labels + count)
                machine.save(db, run)
        with self._data.store.write() as db:
            run = replace(_run(db, run.id), complete=True)
            machine.save(db, run)
        return run

    def runs(self) -> list[Run]:
        """Newest first."""
        with self._data.store.read() as db:
            return machine.runs(db)[::-1]

    def undo(self, run: int, curator: str, progress: OnProgress = no_progress) -> Run:
        """Take back a run's labels, and stop it if it is going on. Curators' decisions stay."""
        vetting.check_name(curator)
        done: set[str] = set()
        while True:
            # Look again until nothing is left: the run may be adding to its events meanwhile.
            with self._data.store.write() as db:
                found = _run(db, run)
                events = [event for event in machine.events(db, run) if event[0] not in done]
                if not events:
                    found = replace(found, undone=True)
                    machine.save(db, found)
                    return found
            for start in range(0, len(events), _A_TRANSACTION):
                with self._data.store.write() as db:
                    for target, document in events[start : start + _A_TRANSACTION]:
                        _take_back(db, target, document, curator)
                        done.add(target)
                progress("Undoing", len(done), max(len(done), found.documents))

    def _score(self, read: list[Document], hidden: Hidden | None = None) -> list[list[Suggestion]]:
        request = Request(_MOST_LABELS, evidence=False)
        return [found for _, found in self._suggesting.suggest(read, request, hidden)]

    def _read(
        self, ids: Sequence[str], stage: str, progress: OnProgress
    ) -> Iterator[list[Document]]:
        """A transaction's worth at a time, less the documents deleted meanwhile."""
        for start in range(0, len(ids), _A_TRANSACTION):
            progress(stage, start, len(ids))
            with self._data.store.read() as db:
                read = [documents.get(db, name) for name in ids[start : start + _A_TRANSACTION]]
            yield [document for document in read if document]
        progress(stage, len(ids), len(ids))


def _eligible(db: Database, batch: int | None) -> list[str]:
    if batch is not None and not documents.count(db, Filter(batch=batch)):
        raise UserError(f"Batch {batch} has no documents. `lmtc-assist batches` lists the batches.")
    return machine.eligible(db, batch)


def _run(db: Database, number: int) -> Run:
    for run in machine.runs(db):
        if run.id == number:
            return run
    raise UserError(f"There is no pre-indexing run {number}.")


def _held_out(document: Indexed) -> bool:
    return fold(document.fingerprint) == HELD_OUT_FOLD


def _new(document: Document, found: list[Suggestion]) -> list[Suggestion]:
    taken = {*document.accepted, *document.rejected, *document.machine}
    return [suggestion for suggestion in found if suggestion.id not in taken]


def _proposal(document: Document, found: Suggestion) -> Proposal:
    evidence = found.evidence or Evidence()
    title = " ".join((document.title or document.text)[:_LONGEST_TITLE].split())
    passage = "".join(evidence.quoted(document))
    return Proposal(document.id, title, found.id, found.label, found.score, passage, evidence.flags)


def _assign(
    db: Database, run: Run, scored: Document, found: list[Suggestion], model: str | None
) -> int:
    # While it was being scored, a curator may have decided, finished or replaced it.
    current = documents.get(db, scored.id) if machine.is_eligible(db, scored.id) else None
    if current is None or current.text != scored.text:
        return 0
    concepts = {s.id: s.score for s in _new(current, found) if s.score >= run.threshold}
    if concepts:
        payload = {"run": run.id, "concepts": concepts, "model": model}
        log.append(db, Event("machine", scored.id, run.curator, payload))
    return len(concepts)


def _take_back(db: Database, target: str, document: str, curator: str) -> None:
    if documents.fingerprint_of(db, document) is not None:
        # An id made from the target's lets an interrupted undo be run again.
        log.append(db, Event("undo", document, curator, {"target": target}, f"undo-{target}"))
