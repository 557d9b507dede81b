"""Keep what is stored of each text's analysis in step with the analyser."""

import json
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.store.database import Store, get_setting, set_setting
from lmtc_assist.text.analysis import ANALYSER_VERSION, analyze

_SETTING = "analyser"
_A_TRANSACTION = 200


class Analysis(NamedTuple):
    terms: bytes
    respelled: str
    language: str
    fingerprint: str

    @classmethod
    def of(cls, document: Document, language: str) -> "Analysis":
        text = analyze(document, language)
        return cls(text.terms.tobytes(), text.respelled, text.language, document.fingerprint)


def refresh(store: Store, language: str) -> None:
    """Analyse every text again if another version did so. It goes on from where it was stopped."""
    with store.read() as db:
        after = _reached(db)
    while after is not None:
        with store.write(durable=False) as db:
            if (after := _reached(db)) is not None:  # Another process may be sharing the work.
                after = _analyse_after(db, after, language)
                set_setting(db, _SETTING, {"version": ANALYSER_VERSION, "after": after})


def set_language(db: Database, key: int | None, analysis: Analysis) -> None:
    db.conn.execute("UPDATE documents SET language = ? WHERE key = ?", [analysis.language, key])


def _reached(db: Database) -> int | None:
    """The key of the last text that is up to date, or None if all are."""
    stored = get_setting(db, _SETTING, {})
    return stored["after"] if stored.get("version") == ANALYSER_VERSION else 0


def _analyse_after(db: Database, after: int, language: str) -> int | None:
    query = "SELECT key, title, text, metadata FROM texts WHERE key > ? ORDER BY key LIMIT ?"
    rows = db.conn.execute(query, [after, _A_TRANSACTION]).fetchall()
    for key, title, text, metadata in rows:
        found = Analysis.of(Document("", text, title, metadata=json.loads(metadata)), language)
        db.conn.execute(
            "UPDATE texts SET terms = ?2, respelled = ?3 "
            "WHERE key = ?1 AND (terms != ?2 OR respelled != ?3)",
            [key, found.terms, found.respelled],
        )
        set_language(db, key, found)
    return rows[-1][0] if len(rows) == _A_TRANSACTION else None
