"""The documents that suggestions and models learn from. A limit bounds their memory and time."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sqlite_utils import Database

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.store.database import to_json
from lmtc_assist.store.documents import documents
from lmtc_assist.text.features import TERM, Indexed

Read = Callable[[str], Document | None]

_ENOUGH_EXAMPLES = 3
_GOLDEN = 2_654_435_769
"""In the order of their multiples of this, any first few keys are spread evenly over all."""
_HAS_MARKS = """wrong_marks != '[]' OR EXISTS (
    SELECT 1 FROM json_each(marks.marks) WHERE json_extract(value, '$.suggested') IS NULL)"""
_INDEXED = f"""SELECT id, fingerprint, done, accepted, rejected, terms, revision, language,
    {_HAS_MARKS} FROM documents JOIN texts USING (key) LEFT JOIN marks USING (key)"""
_AMONG = "WHERE key IN (SELECT value FROM json_each(?))"


def chosen(db: Database, most: int) -> list[int]:
    """The keys of at most `most` documents that are finished or have a decision.

    A quarter of the room goes to the latest. Older ones follow if they have a concept that still
    lacks examples, and then an even sample, since an archive is often imported by year or subject.
    Open documents teach little, so they get what is left.
    """
    finished = "SELECT key, accepted FROM documents WHERE +done ORDER BY revision DESC"
    keys = _spread(db.conn.execute(finished).fetchall(), most)
    begun = db.conn.execute(
        "SELECT key FROM documents WHERE done = 0 "
        "AND (accepted != '[]' OR rejected != '[]' OR key IN (SELECT key FROM marks)) "
        "ORDER BY revision DESC LIMIT ?",
        [most - len(keys)],
    )
    return keys + [key for (key,) in begun]


def _spread(rows: list[tuple[int, str]], most: int) -> list[int]:
    if len(rows) <= most:
        return [key for key, _ in rows]
    taken = dict(rows[: most // 4])
    older = sorted(rows[most // 4 :], key=lambda row: row[0] * _GOLDEN % 2**32)
    examples = Counter(concept for accepted in taken.values() for concept in json.loads(accepted))
    for key, accepted in older:
        concepts = json.loads(accepted)
        if len(taken) < most and any(examples[c] < _ENOUGH_EXAMPLES for c in concepts):
            taken[key] = accepted
            examples.update(concepts)
    return [*taken, *islice((key for key, _ in older if key not in taken), most - len(taken))]


def indexed(db: Database, most: int, read: Read | None = None) -> Iterator[Indexed]:
    """The `chosen` documents, in the order added. Give `read` if they outlive the transaction."""
    rows = db.conn.execute(f"{_INDEXED} {_AMONG} ORDER BY key", [to_json(chosen(db, most))])
    read = read or partial(documents.get, db)
    return (_indexed(row, read) for row in rows)


def example(db: Database, document_id: str) -> Indexed | None:
    row = db.conn.execute(f"{_INDEXED} WHERE id = ?", [document_id]).fetchone()
    return _indexed(row, partial(documents.get, db)) if row else None


def changed_since(db: Database, revision: int, read: Read) -> Iterator[Indexed]:
    """Documents changed after a revision, whether or not they teach anything now.

    A deleted document comes as an open one with no terms, which takes it out of any index. It
    comes first, since its id may have been imported again.
    """
    for document_id in deleted_since(db, revision):
        yield Indexed(document_id, fingerprint(""), False, (), (), np.empty(0, TERM))
    for row in db.conn.execute(f"{_INDEXED} WHERE revision > ?", [revision]):
        yield _indexed(row, read)


def deleted_since(db: Database, revision: int) -> list[str]:
    # SQLite uses the partial index only for a query that repeats its condition.
    query = "SELECT document FROM events WHERE kind != 'import' AND kind = 'delete' AND seq > ?"
    return [document_id for (document_id,) in db.conn.execute(query, [revision])]


def texts_removed(db: Database) -> int:
    """How many have ever been deleted or replaced."""
    query = "SELECT total(events) FROM kinds WHERE kind IN ('delete', 'replace')"
    return int(db.conn.execute(query).fetchone()[0])


def count_changed(db: Database, revision: int) -> int:
    query = "SELECT count(*) FROM documents WHERE revision > ?"
    return db.conn.execute(query, [revision]).fetchone()[0]


def _indexed(row: tuple[Any, ...], read: Read) -> Indexed:
    document_id, text, done, accepted, rejected, terms, revision, language, has_marks = row
    yes = tuple(map(sys.intern, json.loads(accepted)))
    no = () if rejected == "[]" else tuple(map(sys.intern, json.loads(rejected)))
    counts = np.frombuffer(terms, TERM)
    own = counts, revision, bool(has_marks), read, sys.intern(language)
    return Indexed(document_id, text, bool(done), yes, no, *own)
