"""What adding, removing or replacing a label would do to each of some documents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from lmtc_assist.project import settings
from lmtc_assist.project.progress import OnProgress, counting
from lmtc_assist.project.review import sampling
from lmtc_assist.store import relabelling
from lmtc_assist.store.documents import documents
from lmtc_assist.store.documents.filters import Filter
from lmtc_assist.store.relabelling import Labelled
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import IMPORTER, UNRESOLVED, resolve
from lmtc_assist.systems import CodeSystem

_EXAMPLES = 5
_REMEMBERED_LABEL_SETS = 10_000
REASONS = {
    "present": "Already has the label",
    "absent": "Does not have the label",
    "machine": "Has the label only as a machine's, which nobody has reviewed",
    "blind": "Waits for its blind review",
    "double": "In a double review that has not ended",
}
"""Why a document is skipped."""
CAUTIONS = {
    "rejected": "The new label had been rejected",
    "warning": "The labels raise a new warning",
    "principal": "The principal label is removed",
    "empty": "A finished document is left with no label",
}
"""What to check about a document that changes."""


class Example(NamedTuple):
    document: str
    title: str
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class RelabelPreview:
    add: str | None
    remove: str | None
    listed: int
    """How many documents the filter has."""
    finished: int
    """How many of those that change are finished."""
    examples: Sequence[Example]
    skipped: Mapping[str, Sequence[str]] = field(repr=False)
    """The documents that stay as they are, by a key of `REASONS`."""
    cautions: Mapping[str, Sequence[str]] = field(repr=False)
    """Documents that change, by a key of `CAUTIONS`."""
    revisions: Mapping[str, int] = field(repr=False)
    """The documents that change, each with the place in the log of its latest event."""
    folder: Path = field(repr=False)

    @property
    def changes(self) -> int:
        return len(self.revisions)

    def to_record(self) -> dict[str, Any]:
        return {
            "add": self.add,
            "remove": self.remove,
            "listed": self.listed,
            "changes": self.changes,
            "finished": self.finished,
            "examples": [example._asdict() for example in self.examples],
            "skipped": self.skipped,
            "cautions": self.cautions,
        }


def preview(
    db: Database,
    folder: Path,
    system: CodeSystem,
    which: Filter,
    add: str | None,
    remove: str | None,
    progress: OnProgress,
) -> RelabelPreview:
    @lru_cache(_REMEMBERED_LABEL_SETS)
    def warnings(labels: tuple[str, ...], principal: str | None) -> Counter[str]:
        return Counter(found.kind for found in system.warnings(labels, principal))

    total, blind_share = documents.count(db, which), settings.read(db).blind_share
    skipped: dict[str, list[str]] = {reason: [] for reason in REASONS}
    cautions: dict[str, list[str]] = {caution: [] for caution in CAUTIONS}
    revisions: dict[str, int] = {}
    examples: list[Example] = []
    finished = 0
    for document in counting(relabelling.listed(db, which), "Previewing", total, progress):
        if reason := why_skipped(db, document, add, remove, blind_share):
            skipped[reason].append(document.id)
            continue
        revisions[document.id] = document.revision
        finished += document.done
        before, principal = tuple(document.accepted), document.principal
        after = tuple(
            dict.fromkeys(filter(None, (*(add if c == remove else c for c in before), add)))
        )
        new_principal = add if remove and principal == remove else principal
        applies = {
            "rejected": add in document.rejected,
            "warning": (new := warnings(after, new_principal))
            and new - warnings(before, principal),
            "principal": principal and not new_principal,
            "empty": document.done and not after,
        }
        for caution in filter(applies.get, applies):
            cautions[caution].append(document.id)
        if len(examples) < _EXAMPLES:
            (summary,) = documents.summaries(db, [document.id])
            shown = before + tuple(c for c in document.machine if c == remove)
            examples.append(Example(document.id, summary.title, shown, after))
    skipped, cautions = ({k: ids for k, ids in own.items() if ids} for own in (skipped, cautions))
    return RelabelPreview(
        add, remove, total, finished, examples, skipped, cautions, revisions, folder
    )


def why_skipped(
    db: Database, document: Labelled, add: str | None, remove: str | None, blind_share: float
) -> str | None:
    """A key of `REASONS`. Hidden reviews come first, so that no reason gives their labels away."""
    if document.stage in UNRESOLVED:
        return "double"
    if not document.done and sampling.in_blind_sample(document.fingerprint, blind_share):
        history = log.history(db, document.id)
        if sampling.is_blind(
            document.fingerprint, blind_share, history, resolve(history), IMPORTER
        ):
            return "blind"
    if remove is None:
        return "present" if add in document.accepted else None
    if remove in document.machine:
        return "machine" if add else None  # Its replacement would count as a curator's, and train.
    return None if remove in document.accepted else "absent"
