"""Pre-indexing: the documents that it may touch, its runs, and the events of each."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting, set_setting

_RUNS = "preindexing"
# A held document waits for a person. In a double review, a curator's rejection would not show.
_ELIGIBLE = "done = 0 AND hold IS NULL AND stage IN ('', 'agreed', 'settled')"


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    time: str
    curator: str
    threshold: float
    batch: int | None
    model: str | None
    documents: int = 0
    labels: int = 0
    """How many it has assigned, whatever became of them since."""
    complete: bool = False
    """False while it goes on, and if it was cut short."""
    undone: bool = False
    withheld: int = 0
    """Suggestions above the threshold that were negated, or would have raised a warning."""
    removed: int = 0
    """The labels that undoing it took back."""
    kept: int = 0
    """Those that stayed when it was undone, since another run assigns them too."""
    logs_repeats: bool = False
    """Whether its events also name the labels that another run had already assigned."""


def eligible(db: Database, batch: int | None) -> list[str]:
    query = (
        f"SELECT id FROM documents WHERE {_ELIGIBLE} AND batch = coalesce(?, batch) ORDER BY key"
    )
    return [document for (document,) in db.conn.execute(query, [batch])]


def is_eligible(db: Database, document: str) -> bool:
    query = f"SELECT 1 FROM documents WHERE id = ? AND {_ELIGIBLE}"
    return db.conn.execute(query, [document]).fetchone() is not None


def is_in_batch(db: Database, document: str, batch: int | None) -> bool:
    query = "SELECT 1 FROM documents WHERE id = ? AND batch = coalesce(?, batch)"
    return db.conn.execute(query, [document, batch]).fetchone() is not None


def runs(db: Database) -> list[Run]:
    """Oldest first. A run's id is its place in this list, from 1."""
    return [Run(**record) for record in get_setting(db, _RUNS, [])]


def begin(db: Database, run: Run) -> Run:
    """Store a new run under the next id."""
    run = replace(run, id=len(runs(db)) + 1)
    save(db, run)
    return run


def save(db: Database, run: Run) -> None:
    stored = {other.id: asdict(other) for other in (*runs(db), run)}
    set_setting(db, _RUNS, list(stored.values()))


def events(db: Database, run: int) -> Iterator[tuple[str, str]]:
    """The id and the document of each of a run's events."""
    return db.conn.execute(
        "SELECT id, document FROM events WHERE kind != 'import' AND kind = 'machine' "
        "AND json_extract(payload, '$.run') = ? ORDER BY seq",
        [run],
    )
