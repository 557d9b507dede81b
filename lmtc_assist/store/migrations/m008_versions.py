"""Checksums of model versions, and the decisions that are new to the next training."""

from collections.abc import Iterator

from sqlite_utils import Database

from lmtc_assist.store.migrations import run

_VERDICTS = "'accept', 'add', 'reject'"


def migrate(db: Database) -> None:
    run(
        db,
        # The versions saved until now know no phrases. They take in those that are learned later.
        "REPLACE INTO settings SELECT 'upgraded_at', coalesce(max(seq), 0) FROM events",
        # NULL for a version that was saved without any, until it has been seen to load.
        "ALTER TABLE versions ADD COLUMN checksums TEXT",
        """UPDATE jobs SET message = version || ' has been deleted.'
        WHERE version NOT IN (SELECT name FROM versions)""",
        """UPDATE jobs SET message = version || ' was activated after its job ended.'
        WHERE message LIKE '% is ready, but %' AND version IN (
            SELECT json_extract(value, '$') FROM settings WHERE key = 'active_version'
            UNION SELECT previous FROM versions
            UNION SELECT name FROM versions WHERE previous IS NOT NULL)""",
        # The latest standing decision of a curator on each concept, and its place in the log.
        """CREATE TABLE decided (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            concept TEXT NOT NULL, accepted INTEGER NOT NULL, seq INTEGER NOT NULL,
            PRIMARY KEY (document, concept)) WITHOUT ROWID""",
        "CREATE INDEX decided_seq ON decided (accepted, seq)",
        # For a document that has been finished: the places of its latest undo, and of the latest
        # event that then stood and could teach anything.
        """CREATE TABLE undone (
            document INTEGER PRIMARY KEY REFERENCES documents(key) ON DELETE CASCADE,
            seq INTEGER NOT NULL, standing INTEGER NOT NULL)""",
        "CREATE INDEX undone_seq ON undone (seq)",
        _decided(
            f"IN (SELECT document FROM events WHERE kind != 'import' AND kind IN ({_VERDICTS}))"
        ),
        _undone("IN (SELECT document FROM events WHERE kind != 'import' AND kind = 'undo')"),
        f"""CREATE TRIGGER decided_insert AFTER INSERT ON events
        WHEN new.kind IN ({_VERDICTS}, 'undo') BEGIN
            DELETE FROM decided
            WHERE document = (SELECT key FROM documents WHERE id = new.document);
            {_decided("= new.document")};
        END""",
        f"""CREATE TRIGGER undone_insert AFTER INSERT ON events WHEN new.kind = 'undo' BEGIN
            DELETE FROM undone
            WHERE document = (SELECT key FROM documents WHERE id = new.document);
            {_undone("= new.document")};
        END""",
    )


def _decided(which: str) -> str:
    def verdicts() -> Iterator[str]:
        for key, accepted in (("concept", "e.kind != 'reject'"), ("instead_of", "0")):
            yield (
                f"SELECT d.key, json_extract(e.payload, '$.{key}') AS concept, "
                f"{accepted} AS accepted, e.seq {_standing(which)} AND +e.kind IN ({_VERDICTS})"
            )

    return (
        "INSERT INTO decided SELECT key, concept, accepted, max(seq) "
        f"FROM ({' UNION ALL '.join(verdicts())}) WHERE concept IS NOT NULL GROUP BY key, concept"
    )


def _undone(which: str) -> str:
    return (
        "INSERT INTO undone SELECT d.key, "
        "(SELECT max(seq) FROM events WHERE document = d.id AND +kind = 'undo'), max(e.seq) "
        f"{_standing(which)} AND d.finished IS NOT NULL AND e.kind NOT IN ('undo', 'machine') "
        "GROUP BY d.key"
    )


def _standing(which: str) -> str:
    """Some documents `d`, with their events `e` that are neither undone nor from a deleted one."""

    def undoes(undo: str, target: str) -> str:
        return (
            f"SELECT 1 FROM events {undo} WHERE {undo}.document = d.id AND +{undo}.kind = 'undo' "
            f"AND json_extract({undo}.payload, '$.target') = {target}.id"
        )

    return (
        f"FROM documents d CROSS JOIN events e ON e.document = d.id WHERE d.id {which} "
        f"AND NOT EXISTS ({undoes('u', 'e')} AND NOT EXISTS ({undoes('again', 'u')})) "
        "AND NOT EXISTS (SELECT 1 FROM events x "
        "WHERE x.document = d.id AND x.seq > e.seq AND +x.kind = 'delete')"
    )
