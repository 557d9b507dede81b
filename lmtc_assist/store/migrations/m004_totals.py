"""What pages count, kept up to date so that they never scan the documents or the log."""

import json
from collections.abc import Iterator
from typing import Any

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    db.conn.create_function("is_held_out", 1, lambda mark: int(mark[:8], 16) % 10 == 0)
    run(
        db,
        "ALTER TABLE documents ADD COLUMN held_out INTEGER NOT NULL DEFAULT 0",
        # The place in the log at which it was first finished.
        "ALTER TABLE documents ADD COLUMN finished INTEGER",
        "UPDATE documents SET held_out = is_held_out(fingerprint), "
        "finished = iif(done, revision, NULL)",
        "DROP INDEX documents_revision",
        "CREATE INDEX documents_revision ON documents (revision, done)",
        # Each standing verdict on a suggestion, and the concept that took its place, if any.
        """CREATE TABLE verdicts (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            concept TEXT NOT NULL, accepted INTEGER NOT NULL, successor TEXT,
            PRIMARY KEY (document, concept)) WITHOUT ROWID""",
        *(
            f"CREATE INDEX verdicts_{one} ON verdicts ({one}, {other}) WHERE successor IS NOT NULL"
            for one, other in (("concept", "successor"), ("successor", "concept"))
        ),
        *_counter(
            "totals",
            "documents",
            done="{}done",
            labelled="{}accepted != '[]'",
            held_out="{}held_out",
        ),
        *_counter("acceptance", "verdicts", concept="{}concept", accepted="{}accepted"),
        *_counter("kinds", "events", kind="{}kind"),
    )
    decided = db.execute(
        "SELECT key, id FROM documents WHERE stage NOT IN ('apart', 'disputed') "
        "AND id IN (SELECT document FROM events WHERE kind != 'import')"
    )
    for key, document in decided.fetchall():
        accepted: dict[str, bool] = {}
        successors: dict[str, str] = {}
        for kind, payload in _standing_verdicts(db, document):
            if replaced := payload.get("instead_of"):
                accepted[replaced], successors[replaced] = False, payload["concept"]
            if kind != "add":
                accepted[payload["concept"]] = kind == "accept"
        db.conn.executemany(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?)",
            [(key, concept, yes, successors.get(concept)) for concept, yes in accepted.items()],
        )


def _standing_verdicts(db: Database, document: str) -> list[tuple[str, dict[str, Any]]]:
    """The kind and payload of each that is neither undone nor older than a deletion."""
    undone, kept = set(), []
    query = "SELECT id, kind, payload FROM events WHERE document = ? ORDER BY seq DESC"
    for event, kind, payload in db.execute(query, [document]).fetchall():
        if kind == "delete":
            break
        if kind == "undo" and event not in undone:
            undone.add(json.loads(payload)["target"])
        elif kind in ("accept", "add", "reject") and event not in undone:
            kept.append((kind, json.loads(payload)))
    return kept[::-1]


def _counter(name: str, table: str, **groups: str) -> Iterator[str]:
    """A table, and its triggers, that counts the rows of `table` in each group.

    Each group is an expression, with `{}` before the column that it reads.
    """
    columns = ", ".join(groups)
    plain, old, new = (", ".join(groups.values()).replace("{}", r) for r in ("", "old.", "new."))

    def change(values: str, step: int) -> str:
        return (
            f"INSERT INTO {name} VALUES ({values}, {step}) "
            f"ON CONFLICT DO UPDATE SET {table} = {table} + {step};"
        )

    yield f"CREATE TABLE {name} ({columns}, {table} INTEGER NOT NULL, PRIMARY KEY ({columns}))"
    yield f"INSERT INTO {name} SELECT {plain}, count(*) FROM {table} GROUP BY {plain}"
    yield f"CREATE TRIGGER {name}_insert AFTER INSERT ON {table} BEGIN {change(new, 1)} END"
    yield f"CREATE TRIGGER {name}_delete AFTER DELETE ON {table} BEGIN {change(old, -1)} END"
    yield (
        f"CREATE TRIGGER {name}_update AFTER UPDATE ON {table} WHEN ({old}) != ({new}) "
        f"BEGIN {change(old, -1)} {change(new, 1)} END"
    )
