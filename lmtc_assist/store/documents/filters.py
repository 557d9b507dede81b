"""Which documents to list or export, and in what order, as SQL."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sqlite_utils import Database

from lmtc_assist.errors import UserError
from lmtc_assist.store import search
from lmtc_assist.store.review.decisions import UNRESOLVED, person
from lmtc_assist.store.review.teamwork import AWAITING

# SQLite uses an index only for a query that repeats its expressions.
_ORDERS = {
    "added": (),
    "id": ("rtrim(id, '0123456789') COLLATE NOCASE", "length(id)", "id"),
    "title": ("sort_title",),
    "status": ("done", "hold IS NOT NULL"),
    "labels": ("iif(stage IN ('apart', 'disputed'), 0, json_array_length(accepted))",),
}
FEW = 10_000
"""So many documents are fetched and sorted. More are met sooner by walking an order's index."""
_BRANCH = (
    "WITH RECURSIVE branch (concept) AS (SELECT ? UNION "
    "SELECT child FROM branch JOIN hierarchy ON parent = concept) SELECT concept FROM branch"
)
_NOT_DRAWN = "substr(fingerprint, 9, 8) > ?"  # The digits that `project.sampling` draws on.


@dataclass(frozen=True, slots=True)
class Filter:
    """Which documents to list or export, in what order. The default is all, as they were added."""

    done: bool | None = None
    search: str = ""
    """Words of the title or text, or parts of the id. A document must have every one."""
    concept: str | None = None
    """The id of a concept that the document has as a label."""
    batch: int | None = None
    since: str | None = None
    """An ISO date or time, in UTC unless it says otherwise: changed at or after it."""
    held: bool | None = None
    machine: bool | None = None
    """Whether it has machine-assigned labels that nobody has reviewed."""
    unresolved: bool = True
    """Whether to include documents whose double review has not ended."""
    less_blind: float = 0.0
    """The share that is drawn for blind review. Its machine-assigned labels match no filter."""
    branch: str | None = None
    """Like `concept`, but a narrower concept or a machine-assigned label matches too."""
    order: str = "added"
    """By `added`, `id`, `title`, `status`, or `labels` for their number."""
    descending: bool = False
    blind: bool = True
    """Whether to include the documents of `less_blind` that wait for their blind review."""
    reader: str | None = None
    """Leave out the documents in double review to which this curator may still give a review."""

    def __post_init__(self) -> None:
        if self.order not in _ORDERS:
            raise UserError(f"There is no order {self.order!r}. Choose {', '.join(_ORDERS)}.")

    @property
    def unordered(self) -> "Filter":
        return replace(self, order="added", descending=False)


def matching(db: Database, which: Filter) -> tuple[str, list[Any]]:
    """A query, with its values, for the keys of a filter's documents in any order."""
    if _only_searches(which):
        # In order, the lists are merged as they come: a common word's is never stored.
        found, values = search.documents(db, which.search)
        return f"{found} ORDER BY 1", values
    where, values = _where(db, which)
    return f"SELECT key FROM documents WHERE {where}", values


def ordered(db: Database, which: Filter) -> tuple[str, list[Any]]:
    """The same in the filter's order. The query can take a LIMIT."""
    direction = " DESC" * which.descending
    keys, values = matching(db, which)
    if which.order == "added":
        return keys + " ORDER BY key" * (not _only_searches(which)) + direction, values
    order = ", ".join(term + direction for term in (*_ORDERS[which.order], "key"))
    by_title = which.order == "title"
    if db.execute(f"{keys} LIMIT 1 OFFSET {FEW}", values).fetchone() is None:
        table = "texts" if by_title else "documents"
        return f"SELECT key FROM {table} NOT INDEXED WHERE key IN ({keys}) ORDER BY {order}", values
    walked = f"documents INDEXED BY documents_by_{which.order}"
    if by_title:
        walked = "texts INDEXED BY texts_by_title CROSS JOIN documents USING (key)"
    where, values = _where(db, which, key="+key")
    return f"SELECT key FROM {walked} WHERE {where} ORDER BY {order}", values


def _only_searches(which: Filter) -> bool:
    return bool(which.search.strip()) and which.unordered == Filter(search=which.search)


def _where(db: Database, which: Filter, key: str = "key") -> tuple[str, list[Any]]:
    """A unary plus keeps SQLite from starting with that column's index."""
    clauses: dict[str, list[Any]] = {"1": []}
    last_drawn = f"{math.ceil(which.less_blind * 16**8) - 1:08x}" if which.less_blind else ""
    if which.done is not None:  # Most documents end up finished.
        clauses["+done" if which.done else "done = 0"] = []
    if which.batch is not None:
        clauses["batch = ?"] = [which.batch]
    if which.since is not None:
        clauses["changed >= ?"] = [_as_stored(which.since)]
    if which.held is not None:
        clauses["hold IS NOT NULL" if which.held else "hold IS NULL"] = []
    if which.machine:
        clauses[f"machine != '[]' AND {_NOT_DRAWN}"] = [last_drawn]
    elif which.machine is not None:
        clauses["machine = '[]'"] = []
    if not which.unresolved:
        clauses["coalesce(stage, '') NOT IN (?, ?)"] = list(UNRESOLVED)
    if which.reader is not None:
        clauses[f"key NOT IN (SELECT key {AWAITING})"] = [person(which.reader)]
    if not which.blind:  # Only a first review is blind, until it takes a suggestion.
        taken = "EXISTS (SELECT 1 FROM verdicts WHERE document = key AND verdicts.accepted)"
        clauses[f"(finished IS NOT NULL OR {_NOT_DRAWN} OR {taken})"] = [last_drawn]
    if which.concept is not None:
        labelled = "SELECT document FROM labels WHERE concept = ? AND accepted = 1"
        clauses[f"{key} IN ({labelled})"] = [which.concept]
    if which.branch is not None:
        labelled = (
            f"WITH below AS ({_BRANCH}) "
            "SELECT document FROM labels WHERE concept IN below AND accepted = 1 UNION ALL "
            "SELECT document FROM machine_labels CROSS JOIN documents ON key = document "
            f"WHERE concept IN below AND {_NOT_DRAWN}"
        )
        clauses[f"{key} IN ({labelled})"] = [which.branch, last_drawn]
    if which.search.strip():
        found, values = search.documents(db, which.search, "UNION ALL")
        clauses[f"{key} IN ({found})"] = values
    return " AND ".join(clauses), [value for values in clauses.values() for value in values]


def _as_stored(time: str) -> str:
    """Times compare as text, so both must be written the same way."""
    try:
        moment = datetime.fromisoformat(time)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError(f"{time!r} is not a date or time such as 2026-03-31T14:00.") from None
    return moment.isoformat(timespec="milliseconds")
