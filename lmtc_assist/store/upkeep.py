"""Look for damage in a database."""

import json
import sqlite3
from collections.abc import Iterator

from sqlite_utils import Database

from lmtc_assist.documents import fingerprint, marks_of
from lmtc_assist.store import totals
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import derive


def damage(db: Database) -> list[str]:
    """What SQLite finds wrong with the file. Its messages name pages and indexes, not texts."""
    try:
        found = [line for (line,) in db.execute("PRAGMA integrity_check(10)") if line != "ok"]
        tables = {row[0] for row in db.execute("PRAGMA foreign_key_check")}
    except sqlite3.OperationalError:
        raise  # The disk's doing, such as no room to sort in.
    except sqlite3.DatabaseError as error:
        return [str(error)]
    if not found and not totals.are_true(db):
        found.append("its totals differ from its documents")
    return found + [f"rows of {table} belong to nothing" for table in sorted(tables)]


def unsound_documents(db: Database) -> Iterator[tuple[str, str | None]]:
    """Each document's id, with what is wrong with it, if anything."""
    rows = db.conn.execute(
        """SELECT id, fingerprint, iif(text = '', title, text), done, accepted, rejected,
            (SELECT count(*) FROM labels WHERE document = documents.key), marks, wrong_marks
        FROM documents LEFT JOIN texts USING (key) LEFT JOIN marks USING (key) ORDER BY key"""
    )
    for document, mark, text, done, accepted, rejected, labels, *marks in rows:
        state = derive(log.history(db, document))
        logged = state.done, set(state.accepted), set(state.rejected)
        stored = done, set(json.loads(accepted)), set(json.loads(rejected))
        if text is None or fingerprint(text) != mark:
            yield document, "have lost or changed their text"
        elif logged != stored or labels != len(state.accepted + state.rejected):
            yield document, "have labels that differ from their decisions"
        elif [marks_of(json.loads(own or "[]")) for own in marks] != [
            state.marks,
            state.wrong_marks,
        ]:
            yield document, "have marks that differ from their decisions"
        else:
            yield document, None
