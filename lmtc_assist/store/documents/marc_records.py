"""The MARC records that documents came as. Only an export to MARC reads them."""

import json

from sqlite_utils import Database

from lmtc_assist.documents import Document, MarcRecord
from lmtc_assist.store.database import now, to_json


def put(db: Database, document: Document) -> bool:
    """Store a document's record, if it has one, and say whether that changed anything."""
    if not (marc := document.marc) or marc == get(db, document.id):
        return False
    db.conn.execute(
        "INSERT OR REPLACE INTO marc_records SELECT key, ?, ?, ? FROM documents WHERE id = ?",
        [marc.vocabulary, to_json(list(marc.concepts.items())), marc.data, document.id],
    )
    db.conn.execute("UPDATE documents SET changed = ? WHERE id = ?", [now(), document.id])
    return True


def get(db: Database, document_id: str) -> MarcRecord | None:
    row = db.conn.execute(
        "SELECT data, concepts, vocabulary FROM marc_records JOIN documents USING (key) "
        "WHERE id = ?",
        [document_id],
    ).fetchone()
    return MarcRecord(row[0], dict(json.loads(row[1])), row[2]) if row else None


def usual_vocabulary(db: Database) -> str:
    """The source code that most records give the headings that became their labels."""
    row = db.conn.execute(
        "SELECT vocabulary FROM marc_records WHERE vocabulary != '' "
        "GROUP BY vocabulary ORDER BY count(*) DESC, vocabulary LIMIT 1"
    ).fetchone()
    return row[0] if row else ""
