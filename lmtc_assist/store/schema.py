"""The migrations, in order. A released step is never edited: add another."""

from collections.abc import Iterator

from sqlite_utils import Database, Migrations

from lmtc_assist.documents import HELD_OUT_FOLD, fold

migrations = Migrations("lmtc-assist")


def _run(db: Database, *statements: str) -> None:
    # Not executescript, which would commit in the middle of the step.
    for statement in statements:
        db.execute(statement)


@migrations()
def m001_review(db: Database) -> None:
    _run(
        db,
        "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "CREATE TABLE releases (id INTEGER PRIMARY KEY, time TEXT NOT NULL, source TEXT NOT NULL)",
        """CREATE TABLE concepts (
            key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, record TEXT NOT NULL)""",
        """CREATE VIRTUAL TABLE concept_search USING fts5(
            term, concept UNINDEXED, prefix='1 2 3', columnsize=0,
            tokenize='unicode61 remove_diacritics 2')""",
        # `done`, `accepted`, `rejected`, `queue`, `revision` and `changed` derive from `events`.
        """CREATE TABLE documents (
            key INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            fingerprint TEXT NOT NULL,
            batch INTEGER NOT NULL REFERENCES batches(id),
            done INTEGER NOT NULL DEFAULT 0,
            accepted TEXT NOT NULL DEFAULT '[]',
            rejected TEXT NOT NULL DEFAULT '[]',
            queue INTEGER NOT NULL DEFAULT 0,
            revision INTEGER NOT NULL DEFAULT 0,
            changed TEXT NOT NULL DEFAULT '')""",
        "CREATE INDEX documents_queue ON documents (done, queue, key)",
        "CREATE INDEX documents_revision ON documents (revision)",
        "CREATE INDEX documents_fingerprint ON documents (fingerprint)",
        "CREATE INDEX documents_batch ON documents (batch)",
        # Apart from `documents`, so that listing and counting never page through texts.
        """CREATE TABLE texts (
            key INTEGER PRIMARY KEY REFERENCES documents(key) ON DELETE CASCADE,
            title TEXT NOT NULL, metadata TEXT NOT NULL, terms BLOB NOT NULL,
            text TEXT NOT NULL)""",
        """CREATE VIRTUAL TABLE text_search USING fts5(
            title, text, content='texts', content_rowid='key', detail=column, columnsize=0,
            tokenize='unicode61 remove_diacritics 2')""",
        """CREATE TRIGGER texts_insert AFTER INSERT ON texts BEGIN
            INSERT INTO text_search (rowid, title, text) VALUES (new.key, new.title, new.text);
        END""",
        """CREATE TRIGGER texts_delete AFTER DELETE ON texts BEGIN
            INSERT INTO text_search (text_search, rowid, title, text)
            VALUES ('delete', old.key, old.title, old.text);
        END""",
        """CREATE TABLE labels (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            concept TEXT NOT NULL, accepted INTEGER NOT NULL,
            PRIMARY KEY (document, concept)) WITHOUT ROWID""",
        "CREATE INDEX labels_concept ON labels (concept, accepted)",
        """CREATE TABLE events (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            document TEXT NOT NULL, curator TEXT NOT NULL, time TEXT NOT NULL,
            payload TEXT NOT NULL)""",
        "CREATE INDEX events_document ON events (document)",
        *(
            f"""CREATE TRIGGER events_no_{verb} BEFORE {verb} ON events BEGIN
                SELECT RAISE(ABORT, 'the decision log is append-only');
            END"""
            for verb in ("update", "delete")
        ),
        """CREATE TABLE batches (
            id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, time TEXT NOT NULL,
            report TEXT NOT NULL, applied INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE replacements (
            document TEXT PRIMARY KEY REFERENCES documents(id) ON DELETE CASCADE,
            batch INTEGER NOT NULL REFERENCES batches(id), record TEXT NOT NULL)""",
    )


@migrations()
def m002_training(db: Database) -> None:
    _run(
        db,
        """CREATE TABLE jobs (
            id INTEGER PRIMARY KEY, state TEXT NOT NULL, request TEXT NOT NULL,
            revision INTEGER NOT NULL, queued TEXT NOT NULL, started TEXT, ended TEXT,
            message TEXT NOT NULL DEFAULT '', version TEXT)""",
        "CREATE INDEX jobs_state ON jobs (state)",
        # `previous` is the version that this one displaced, which a rollback returns to.
        """CREATE TABLE versions (
            name TEXT PRIMARY KEY, job INTEGER NOT NULL REFERENCES jobs(id), time TEXT NOT NULL,
            previous TEXT REFERENCES versions(name) ON DELETE SET NULL, manifest TEXT NOT NULL)""",
    )


@migrations()
def m003_teams(db: Database) -> None:
    _run(
        db,
        # These five derive from `events` too. `reviews` has the labels of each curator who has
        # finished their part of a double review.
        "ALTER TABLE documents ADD COLUMN principal TEXT",
        "ALTER TABLE documents ADD COLUMN machine TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE documents ADD COLUMN hold TEXT",
        "ALTER TABLE documents ADD COLUMN stage TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE documents ADD COLUMN reviews TEXT NOT NULL DEFAULT '{}'",
        "CREATE INDEX documents_machine ON documents (key) WHERE machine != '[]'",
        "CREATE INDEX documents_held ON documents (key) WHERE hold IS NOT NULL",
        "CREATE INDEX documents_stage ON documents (stage) WHERE stage != ''",
        """CREATE TABLE claims (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            curator TEXT NOT NULL, until REAL NOT NULL DEFAULT 0, seen INTEGER,
            PRIMARY KEY (document, curator)) WITHOUT ROWID""",
        "CREATE INDEX claims_until ON claims (until)",
        """CREATE TABLE priorities (
            document INTEGER PRIMARY KEY REFERENCES documents(key) ON DELETE CASCADE,
            worth REAL NOT NULL)""",
        "CREATE INDEX priorities_worth ON priorities (worth DESC)",
        """CREATE TABLE findings (
            document INTEGER REFERENCES documents(key) ON DELETE CASCADE,
            concept TEXT, score REAL, model TEXT, PRIMARY KEY (document, concept))""",
        # SQLite uses this only for a query that repeats the condition.
        "CREATE INDEX events_kind ON events (kind, seq) WHERE kind != 'import'",
    )


@migrations()
def m004_totals(db: Database) -> None:
    """What pages count, kept up to date so that they never scan the documents or the log."""
    db.conn.create_function("is_held_out", 1, lambda mark: fold(mark) == HELD_OUT_FOLD)
    _run(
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
    from lmtc_assist.store import log  # It imports the database, which imports these steps.

    decided = "SELECT document FROM events WHERE kind != 'import'"
    for key, document in db.execute(f"SELECT key, id FROM documents WHERE id IN ({decided})"):
        log.write_verdicts(db, key, log.history(db, document))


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


MIGRATIONS = ("m001_review", "m002_training", "m003_teams", "m004_totals")
"""Every step that this version knows. A database with any other is from a newer version."""
