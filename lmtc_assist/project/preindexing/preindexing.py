"""Label a backlog by machine, above a threshold, in runs that can be undone."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlite_utils import Database

from lmtc_assist.documents import HELD_OUT_FOLD, Document, fold
from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.reading import Warn
from lmtc_assist.project.preindexing import machine_labels
from lmtc_assist.project.preindexing.forecasts import UNCALIBRATED, Forecast, Proposal, spread
from lmtc_assist.project.preindexing.run_summaries import run_summary
from lmtc_assist.project.preindexing.screening import passing
from lmtc_assist.project.progress import OnProgress, no_progress
from lmtc_assist.project.review import validation
from lmtc_assist.project.review.reviewing import Review
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.store import findings
from lmtc_assist.store.database import now
from lmtc_assist.store.documents import documents
from lmtc_assist.store.documents.documents import Filter
from lmtc_assist.store.review import machine
from lmtc_assist.store.review.decisions import IMPORTER
from lmtc_assist.store.review.machine import Run
from lmtc_assist.suggest.engine import Request, Suggester, Suggestion
from lmtc_assist.suggest.evidence import Evidence
from lmtc_assist.systems import CodeSystem
from lmtc_assist.text import Indexed

THRESHOLD = 0.8
SCORED = 100

_REQUEST = Request(top=20)
"""With full evidence, which alone tells what the text denies."""
_A_TRANSACTION = 32
"""Documents. A curator's decision waits for the transaction in progress."""
_LONGEST_TITLE = 160
_OTHER_LANGUAGE = (
    "Documents in a language that the model has not learned get no labels, since their scores "
    "are not calibrated."
)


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
        suggester, system = self._suggesting.intact(), self._data.release.system
        sample, tests = spread(waiting, most), spread([*held_out.values()], most if waiting else 0)
        proposals, left_out = [], 0
        for read in self._read(sample, "Scoring a sample", progress):
            some = _covered(suggester, read)
            for document, found in zip(some, suggester.suggest(some, _REQUEST), strict=True):
                proposals.append(self._proposals(system, document, found))
            left_out += len(read) - len(some)
        proposals += [[]] * left_out
        verdicts = []
        for read in self._read(tests, "Measuring on held-out documents", progress):
            finished = [document for document in _covered(suggester, read) if document.done]
            blank = [Document(d.id, d.text, d.title, metadata=d.metadata) for d in finished]
            scored = suggester.suggest(blank, _REQUEST, _held_out)
            for document, found in zip(finished, scored, strict=True):
                passed = passing(system, _affirmed(found), ())
                verdicts.append([(score, c in document.accepted) for c, score in passed.items()])
        notes = [*suggester.notes, *[_OTHER_LANGUAGE] * bool(left_out)]
        return Forecast(suggester.calibrated, len(waiting), proposals, verdicts, notes)

    def apply(
        self,
        threshold: float,
        curator: str,
        batch: int | None = None,
        progress: OnProgress = no_progress,
        warn: Warn = warnings.warn,
    ) -> Run:
        """Assign the suggestions scored `threshold` or more that are affirmed and pass the checks.

        What is stored before an interruption stays, and can be undone. Another run adds the rest.
        """
        if not 0 < threshold <= 1:
            raise UserError(f"The threshold must be above 0 and at most 1, not {threshold}.")
        validation.check_name(curator)
        with self._data.store.read() as db:
            if not (waiting := _eligible(db, batch)):
                raise UserError("There is no open document to pre-index.")
        first = self._suggesting.intact()
        for caveat in (*first.notes, *[UNCALIBRATED] * (not first.calibrated)):
            warn(caveat)
        with self._data.store.write() as db:
            model = self._suggesting.version
            run = machine.begin(
                db, Run(0, now(), curator, threshold, batch, model, logs_repeats=True)
            )
        left_out = False
        for every in self._read(waiting, "Pre-indexing", progress):
            suggester = self._as_good_as(first, run)
            read = _covered(suggester, every)
            scored, left_out = suggester.suggest(read, _REQUEST), left_out or len(read) < len(every)
            model, system = self._suggesting.version, self._data.release.system
            with self._data.store.write() as db:
                if (run := _run(db, run.id)).undone:
                    return run
                for document, found in zip(read, scored, strict=True):
                    run = _assign(db, system, run, document, found, model)
                machine.save(db, run)
        with self._data.store.write() as db:
            run = replace(_run(db, run.id), complete=True)
            machine.save(db, run)
        if left_out:
            warn(_OTHER_LANGUAGE)
        return run

    def runs(self) -> list[Run]:
        """Newest first."""
        with self._data.store.read() as db:
            return machine.runs(db)[::-1]

    def undo(self, run: int, curator: str, progress: OnProgress = no_progress) -> Run:
        """Take back a run's labels, and stop it if it is going on. Curators' decisions stay.

        Each other run is left with the labels that it would have assigned without this one.
        """
        validation.check_name(curator)
        done: set[str] = set()
        system = self._data.release.system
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
                    found = _run(db, run)
                    for target, name in events[start : start + _A_TRANSACTION]:
                        found = machine_labels.take_back(db, system, found, target, name, curator)
                        done.add(target)
                    machine.save(db, found)
                progress("Undoing", len(done), max(len(done), found.documents))

    def _as_good_as(self, first: Suggester, run: Run) -> Suggester:
        """The latest suggester, unless it has a caveat that the lead was not told of."""
        latest = self._suggesting.intact()
        if first.calibrated > latest.calibrated or not set(latest.notes) <= set(first.notes):
            raise UserError(
                f"{run_summary(run)} It then stopped, since the active model changed to one whose "
                "scores mean something else. Preview again before you go on."
            )
        return latest

    def _proposals(
        self, system: CodeSystem, document: Document, found: list[Suggestion]
    ) -> list[Proposal]:
        alone = passing(system, _affirmed(found), document.accepted)
        passed = passing(system, alone, (*document.accepted, *document.machine))
        new = [(s, passed.get(s.id, 0.0)) for s in found if s.id not in document.machine]
        if Review(self._data).conceals(document.id, IMPORTER, lead=True):
            return [Proposal("", "", "", "", s.score, "", (), passes_to) for s, passes_to in new]
        return [_proposal(document, *one) for one in new]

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


def _affirmed(found: list[Suggestion]) -> dict[str, float]:
    return {s.id: s.score for s in found if not (s.evidence and s.evidence.absent)}


def _proposal(document: Document, found: Suggestion, passes_to: float) -> Proposal:
    evidence = found.evidence or Evidence()
    title = " ".join((document.title or document.text)[:_LONGEST_TITLE].split())
    passage = "".join(evidence.quoted(document))
    return Proposal(
        document.id, title, found.id, found.label, found.score, passage, evidence.flags, passes_to
    )


def _assign(
    db: Database,
    system: CodeSystem,
    run: Run,
    scored: Document,
    found: list[Suggestion],
    model: str | None,
) -> Run:
    # While it was being scored, a curator may have decided, finished or replaced it.
    current = documents.get(db, scored.id) if machine.is_eligible(db, scored.id) else None
    if current is None or current.text != scored.text:
        return run
    likely = [suggestion for suggestion in found if suggestion.score >= run.threshold]
    affirmed = _affirmed(likely)
    denied = {suggestion.id for suggestion in likely}.difference(affirmed, current.machine)
    run = replace(run, withheld=run.withheld + len(denied))
    return machine_labels.assign(db, system, run, current, affirmed, model)


def _covered(suggester: Suggester, read: Sequence[Document]) -> list[Document]:
    """Those for which a threshold means what it does for the rest."""
    return [d for d in read if not suggester.calibrated or suggester.has_learned_to_read(d)]
