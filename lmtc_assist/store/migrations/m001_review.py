"""The taxonomy, the documents and the decision log."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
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
