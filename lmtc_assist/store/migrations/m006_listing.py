"""Indexes for the list of documents: parts of ids, branches, machine-assigned labels, orders."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run

_TITLE = "ltrim(substr(iif(title != '', title, text), 1, 160), char(9, 10, 13, 32))"
_ACCENTED = "ÀÁÂÃÄÅĀĄÇĆČĎÈÉÊËĒĘĚÌÍÎÏİĪŁĽÑŃŇÒÓÔÕÖØŐŘŚŞŠȘŢŤȚÙÚÛÜŪŰÝŹŻŽ"
_UNACCENTED = "AAAAAAAACCCDEEEEEEEIIIIIILLNNNOOOOOOORSSSSTTTUUUUUUYZZZ"


def migrate(db: Database) -> None:
    _id_search(db)
    _labels(db)
    _orders(db)


def _id_search(db: Database) -> None:
    # With the two spaces, every part of one or two characters begins some trigram.
    run(
        db,
        """CREATE VIRTUAL TABLE id_search USING fts5(
            id, content='', columnsize=0, tokenize='trigram')""",
        "CREATE VIRTUAL TABLE id_trigrams USING fts5vocab(id_search, instance)",
        "INSERT INTO id_search (rowid, id) SELECT key, id || '  ' FROM documents",
        """CREATE TRIGGER id_search_insert AFTER INSERT ON documents BEGIN
            INSERT INTO id_search (rowid, id) VALUES (new.key, new.id || '  ');
        END""",
        """CREATE TRIGGER id_search_delete AFTER DELETE ON documents BEGIN
            INSERT INTO id_search (id_search, rowid, id) VALUES ('delete', old.key, old.id || '  ');
        END""",
    )


def _labels(db: Database) -> None:
    run(
        db,
        """CREATE TABLE hierarchy (
            parent TEXT NOT NULL, child TEXT NOT NULL,
            PRIMARY KEY (parent, child)) WITHOUT ROWID""",
        "INSERT OR IGNORE INTO hierarchy SELECT value, concepts.id "
        "FROM concepts, json_each(record, '$.parents')",
        """CREATE TABLE machine_labels (
            document INTEGER NOT NULL REFERENCES documents(key) ON DELETE CASCADE,
            concept TEXT NOT NULL, PRIMARY KEY (document, concept)) WITHOUT ROWID""",
        "INSERT INTO machine_labels SELECT documents.key, value "
        "FROM documents, json_each(machine) WHERE machine != '[]'",
        "CREATE INDEX machine_labels_concept ON machine_labels (concept)",
        """CREATE TRIGGER machine_labels_update AFTER UPDATE OF machine ON documents
        WHEN old.machine != new.machine BEGIN
            DELETE FROM machine_labels WHERE document = new.key;
            INSERT INTO machine_labels SELECT new.key, value FROM json_each(new.machine);
        END""",
    )


def _orders(db: Database) -> None:
    small, plain = _ACCENTED.replace("İ", "ı").lower(), _UNACCENTED * 2
    place = f"nullif(instr('{_ACCENTED}{small}', substr({_TITLE}, 1, 1)), 0)"
    run(
        db,
        # SQLite would put a title that begins with an accented letter after Z.
        f"""ALTER TABLE texts ADD COLUMN sort_title TEXT COLLATE NOCASE GENERATED ALWAYS AS (
            coalesce(substr('{plain}', {place}, 1) || substr({_TITLE}, 2), {_TITLE})) VIRTUAL""",
        "CREATE INDEX texts_by_title ON texts (sort_title)",
        """CREATE INDEX documents_by_id ON documents (
            rtrim(id, '0123456789') COLLATE NOCASE, length(id), id)""",
        "CREATE INDEX documents_by_status ON documents (done, hold IS NOT NULL)",
        """CREATE INDEX documents_by_labels ON documents (
            iif(stage IN ('apart', 'disputed'), 0, json_array_length(accepted)))""",
    )
